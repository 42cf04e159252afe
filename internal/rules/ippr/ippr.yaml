- rule: ippr-json
  setting: &ready
    cluster.enableInTreeAutoscaling: true
    cluster.rayVersion: "2.56.0"
    headRay.image: rayproject/ray:2.56.0
    workerRay.image: rayproject/ray:2.56.0
  bad: {metadata.annotations: {ray.io/ippr: '{groups: {}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: the annotation is not JSON (invalid character 'g' at start of value at byte 1), so the autoscaler stops scaling
    fix: 'write {"groups": {"NAME": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'

- rule: ippr-schema
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi"}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: 'groups.workers: missing properties: ''resize-timeout'', so the autoscaler stops scaling'
    fix: give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)
- rule: ippr-schema
  kind: RayService
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": [8], "resize-timeout": "60s"}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: 'groups.workers.max-memory: expected string or integer, but got array, so the autoscaler stops scaling'
    fix: give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)
  - field: metadata.annotations[ray.io/ippr]
    message: 'groups.workers.resize-timeout: expected integer, but got string, so the autoscaler stops scaling'
    fix: give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)
- rule: ippr-schema
  kind: RayCronJob
  setting: *ready
  bad: {spec.jobTemplate.metadata.annotations: {ray.io/ippr: '[]'}}
  good: {spec.jobTemplate.metadata.annotations: {ray.io/ippr: '{}'}}
  finds:
  - field: spec.jobTemplate.metadata.annotations[ray.io/ippr]
    message: 'the top level: expected object, but got array, so the autoscaler stops scaling'
    fix: give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)

- rule: ippr-quantity
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8GB", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: max-memory of group "workers" is "8GB", which is not a quantity, so the autoscaler stops scaling
    fix: write a quantity such as "1500m" or "8Gi"
- rule: ippr-quantity
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "1e999999999", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8000000K", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: max-memory of group "workers" is "1e999999999", which is not a quantity, so the autoscaler stops scaling
    fix: write a quantity such as "1500m" or "8Gi"

- rule: ippr-start-params
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {worker.rayStartParams.num-cpus: "1"}
  good: {head.rayStartParams.num-cpus: "0"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-cpus
    message: num-cpus fixes what in-place resizing changes, so the autoscaler stops scaling
    fix: remove it, or take the group out of ray.io/ippr

- rule: ippr-no-request
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resources.requests.cpu: null}
  good: {workerRay.resources.requests.cpu: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests.cpu
    message: a resized group needs a cpu request, so the autoscaler stops scaling
    fix: set the request; a limit alone does not count

- rule: ippr-resize-policy
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}
  good: {workerRay.resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resizePolicy[0].restartPolicy
    message: resizing memory would restart Ray, so the autoscaler stops scaling
    fix: use NotRequired

- rule: ippr-below-baseline
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resources.limits.memory: 16Gi}
  good: {workerRay.resources.limits.memory: 8Gi}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: max-memory of group "workers" is 8Gi, below the 16Gi that its pods start with
    fix: raise it to at least 16Gi
- rule: ippr-below-baseline
  kind: RayJob
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"headgroup": {"max-cpu": "500m", "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"headgroup": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: max-cpu of group "headgroup" is 500m, below the 1 that its pods start with
    fix: raise it to at least 1

- rule: ippr-timeout
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 0}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: resize-timeout of group "workers" is 0, so every resize times out at once
    fix: allow some seconds, such as 60

- rule: ippr-unknown-group
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"worker": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: the cluster has no group "worker", so its entry does nothing
    fix: did you mean "workers"?

- rule: ippr-unknown-key
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60, "min-cpu": 1}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: Ray passes over the key "min-cpu" of group "workers"
    fix: did you mean "max-cpu"?

- rule: ippr-autoscaler-off
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.autoscalerOptions.version: v1}
  good: {cluster.autoscalerOptions.version: v2}
  finds:
  - field: spec.enableInTreeAutoscaling
    message: only autoscaler v2 resizes pods, and it is off, so ray.io/ippr does nothing
    fix: 'set enableInTreeAutoscaling: true and autoscalerOptions.version: v2'
- rule: ippr-autoscaler-off
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.enableInTreeAutoscaling: null}
  finds:
  - field: spec.enableInTreeAutoscaling
    message: only autoscaler v2 resizes pods, and it is off, so ray.io/ippr does nothing
    fix: 'set enableInTreeAutoscaling: true and autoscalerOptions.version: v2'

- rule: ippr-ray-version
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.rayVersion: "2.54.0", headRay.image: "rayproject/ray:2.54.0", workerRay.image: "rayproject/ray:2.54.0"}
  good: {cluster.rayVersion: "2.56.0"}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: in-place resizing needs Ray 2.56 or later, so it does nothing on 2.54.0
    fix: use a newer Ray

- rule: ippr-under-queue
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch}, "metadata.annotations[kueue.x-k8s.io/elastic-job]": "true"}
  finds:
  - field: metadata.annotations[ray.io/ippr]
    message: Kueue reserves quota for the pods' starting size, so what resizing adds runs outside the quota
    fix: request the full size instead, or leave room for it in the queue
