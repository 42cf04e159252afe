- rule: namespace-limit-range
  context: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: ml}, spec: {limits: [{type: Container, max: {cpu: "4"}}]}}]
  bad: {workerRay.resources.limits.cpu: "8"}
  good: {workerRay.resources.limits.cpu: "4"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: container "ray-worker" of group "workers" may use 8 "cpu", above the maximum 4 of LimitRange "sizes", so the pod is refused
    fix: set resources within the range
- rule: namespace-limit-range
  context: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: ml}, spec: {limits: [{type: Container, default: {cpu: "2"}}]}}]
  both: {workerRay.resources.limits.cpu: null}
  bad: {workerRay.resources.requests.cpu: "3"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: container "ray-worker" of group "workers" requests 3 "cpu", above the default limit 2 of LimitRange "sizes", so the pod is refused
    fix: set resources within the range
- rule: namespace-limit-range
  badContext: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: ml}, spec: {limits: [{type: Container, min: {cpu: 500m}}]}}]
  finds:
  - field: spec.workerGroupSpecs[0].template
    message: KubeRay's container "wait-gcs-ready" in group "workers" requests 200m "cpu", below the minimum 500m of LimitRange "sizes", so the pod is refused
    fix: have the range widened, since KubeRay sets these resources itself
- rule: namespace-limit-range
  context: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: ml}, spec: {limits: [{type: Pod, max: {memory: 4Gi}}]}}]
  bad: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].resources
    message: a pod of the head may use 4608Mi "memory", above the maximum 4Gi of LimitRange "sizes", so the pod is refused
    fix: set resources within the range
- rule: namespace-limit-range
  kind: RayJob
  context: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: ml}, spec: {limits: [{type: Container, maxLimitRequestRatio: {memory: "2"}}]}}]
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.submitterPodTemplate
    message: KubeRay's container "ray-job-submitter" in the submitter has a "memory" request of 200Mi and a limit of 1Gi, outside the ratio 2 of LimitRange "sizes", so the pod is refused
    fix: have the range widened, since KubeRay sets these resources itself
