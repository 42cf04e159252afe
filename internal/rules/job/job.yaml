- rule: job-no-cluster
  kind: RayJob
  bad: {job.rayClusterSpec: null}
  finds:
  - field: spec.rayClusterSpec
    message: the job has neither rayClusterSpec nor clusterSelector, so KubeRay refuses it
    fix: add one of them

- rule: job-selector-invalid
  kind: RayJob
  both: {job.rayClusterSpec: null}
  bad: {job.clusterSelector: {app: shared}}
  good: {job.clusterSelector: &selector {ray.io/cluster: shared}}
  finds:
  - field: spec.clusterSelector
    message: the selector has no ray.io/cluster key with a name, so KubeRay refuses the job
    fix: 'write ray.io/cluster: NAME; other labels select nothing'

- rule: job-cluster-not-found
  kind: RayJob
  context:
  - apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: shared, namespace: ml}
    spec: {headGroupSpec: {template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  both: {job.rayClusterSpec: null}
  bad: {job.clusterSelector: {ray.io/cluster: shard}}
  good: {job.clusterSelector: *selector}
  finds:
  - field: spec.clusterSelector[ray.io/cluster]
    message: there is no RayCluster "shard" in namespace "ml", so the job waits for one
    fix: correct the name, or create the cluster

- rule: job-cluster-spec-unused
  kind: RayJob
  bad: {job.clusterSelector: *selector}
  good: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  finds:
  - field: spec.rayClusterSpec
    message: clusterSelector wins over rayClusterSpec, so this cluster is never created
    fix: remove one of them
