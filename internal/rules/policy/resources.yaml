- rule: limit-resources
  policy: {limits: {maxResources: {nvidia.com/gpu: 16}}}
  both: {cluster.enableInTreeAutoscaling: true, "workerRay.resources.limits[nvidia.com/gpu]": 8}
  bad: {worker.maxReplicas: 4}
  good: {worker.maxReplicas: 2}
  finds:
  - field: spec
    message: the cluster can use 32 nvidia.com/gpu at its largest (4 pods × 8 in group "workers"), and the policy allows 16
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  policy: {limits: {maxResources: {cpu: 10}}}
  both: {cluster.enableInTreeAutoscaling: true, cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 3, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 2, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  finds:
  - field: spec
    message: the cluster can use 13500m cpu at its largest (4 pods × 3 in group "workers" + 1500m in the head), and the policy allows 10
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  policy: {limits: {maxResources: {memory: 1Ti}}}
  bad: {worker.replicas: 2147483647, worker.maxReplicas: 2147483647, worker.numOfHosts: 2147483647}
  finds:
  - field: spec
    message: the cluster can use 19807040610119340333266370560 memory at its largest (4611686014132420609 pods × 4Gi in group "workers" + 4Gi in the head), and the policy allows 1Ti
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  policy: &nvidia {limits: {maxResources: {nvidia.com/*: 4}}}
  both: {worker.replicas: 2, worker.rayStartParams.num-gpus: "1", "workerRay.resources.limits[nvidia.com/gpu]": 1}
  bad: {"workerRay.resources.limits[nvidia.com/mig-1g.5gb]": 2}
  good: {"workerRay.resources.limits[nvidia.com/mig-1g.5gb]": 1}
  finds:
  - field: spec
    message: the cluster can use 6 nvidia.com/* at its largest (2 pods × 3 in group "workers"), and the policy allows 4
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  policy: *nvidia
  both: {headPod.overhead: {nvidia.com/gpu: -1000}}
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": 8}
  good: {headPod.overhead: null}
  finds:
  - field: spec
    message: the cluster can use 8 nvidia.com/* at its largest (8 in group "workers"), and the policy allows 4
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  policy: *nvidia
  bad: {workerPod.resourceClaims: [{name: gpus, resourceClaimTemplateName: eight-gpus}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.resourceClaims[0]
    message: the devices of resource claim "eight-gpus" cannot be counted, so the policy's limit on nvidia.com/* cannot be checked
    fix: ask for the devices by their resource name under resources.limits, or ask for an exception
- rule: limit-resources
  policy: *nvidia
  bad: {"workerRay.resources.limits[deviceclass.resource.kubernetes.io/gpu.nvidia.com]": 8}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec
    message: the devices of device class "gpu.nvidia.com" cannot be counted, so the policy's limit on nvidia.com/* cannot be checked
    fix: ask for the devices by their resource name under resources.limits, or ask for an exception
- rule: limit-resources
  policy: *nvidia
  bad:
    cluster.enableInTreeAutoscaling: true
    cluster.autoscalerOptions: {resources: {limits: {deviceclass.resource.kubernetes.io/gpu.nvidia.com: 1}}}
  finds:
  - field: spec.headGroupSpec.template.spec
    message: the devices of device class "gpu.nvidia.com" cannot be counted, so the policy's limit on nvidia.com/* cannot be checked
    fix: ask for the devices by their resource name under resources.limits, or ask for an exception
- rule: limit-resources
  policy: &cpu {limits: {maxResources: {cpu: 10}}}
  bad: {workerPod.resources: {limits: {cpu: 32}}}
  good: {workerPod.resourceClaims: [{name: gpus, resourceClaimTemplateName: eight-gpus}]}
  finds:
  - field: spec
    message: the cluster can use 33 cpu at its largest (32 in group "workers" + 1 in the head), and the policy allows 10
    fix: lower the replicas, maxReplicas or the pods' resources
- rule: limit-resources
  kind: RayJob
  policy: *cpu
  bad: {job.submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0", resources: {limits: {cpu: 64}}}]}}}
  finds:
  - field: spec.rayClusterSpec
    message: the cluster can use 65 cpu at its largest (63 in the submitter + 1 in the head + 1 in group "workers"), and the policy allows 10
    fix: lower the replicas, maxReplicas or the pods' resources
