- rule: ippr-json
  setting: &ready
    cluster.enableInTreeAutoscaling: true
    cluster.rayVersion: "2.56.0"
    headRay.image: rayproject/ray:2.56.0
    workerRay.image: rayproject/ray:2.56.0
  bad: {metadata.annotations: {ray.io/ippr: '{groups: {}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}

- rule: ippr-schema
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi"}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
- rule: ippr-schema
  kind: RayService
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": [8], "resize-timeout": "60s"}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  says: groups.workers.max-memory
- rule: ippr-schema
  kind: RayCronJob
  setting: *ready
  bad: {spec.jobTemplate.metadata.annotations: {ray.io/ippr: '[]'}}
  good: {spec.jobTemplate.metadata.annotations: {ray.io/ippr: '{}'}}

- rule: ippr-quantity
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8GB", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
- rule: ippr-quantity
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "1e999999999", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8000000K", "resize-timeout": 60}}}'}}

- rule: ippr-start-params
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {worker.rayStartParams.num-cpus: "1"}
  good: {head.rayStartParams.num-cpus: "0"}

- rule: ippr-no-request
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resources.requests.cpu: null}
  good: {workerRay.resources.requests.cpu: "1"}

- rule: ippr-resize-policy
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}
  good: {workerRay.resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}]}

- rule: ippr-below-baseline
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {workerRay.resources.limits.memory: 16Gi}
  good: {workerRay.resources.limits.memory: 8Gi}
- rule: ippr-below-baseline
  kind: RayJob
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"headgroup": {"max-cpu": "500m", "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"headgroup": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}

- rule: ippr-timeout
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 0}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}

- rule: ippr-unknown-group
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"worker": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  says: did you mean "workers"?

- rule: ippr-unknown-key
  setting: *ready
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60, "min-cpu": 1}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}

- rule: ippr-autoscaler-off
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.autoscalerOptions.version: v1}
  good: {cluster.autoscalerOptions.version: v2}
- rule: ippr-autoscaler-off
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.enableInTreeAutoscaling: null}

- rule: ippr-ray-version
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {cluster.rayVersion: "2.54.0", headRay.image: "rayproject/ray:2.54.0", workerRay.image: "rayproject/ray:2.54.0"}
  good: {cluster.rayVersion: "2.56.0"}

- rule: ippr-under-queue
  setting: *ready
  both: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch}, "metadata.annotations[kueue.x-k8s.io/elastic-job]": "true"}
