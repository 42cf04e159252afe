# One valid object of each kind, which draws no finding and needs no mutation.
RayCluster:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata: &metadata
    name: train
    namespace: ml
  spec: &cluster
    rayVersion: "2.54.0"
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-head
            image: rayproject/ray:2.54.0
            resources: &resources
              requests: {cpu: "1", memory: 4Gi}
              limits: {cpu: "1", memory: 4Gi}
    workerGroupSpecs:
    - groupName: workers
      replicas: 1
      minReplicas: 1
      maxReplicas: 4
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-worker
            image: rayproject/ray:2.54.0
            resources: *resources

RayJob:
  apiVersion: ray.io/v1
  kind: RayJob
  metadata: *metadata
  spec: &job
    entrypoint: python train.py
    shutdownAfterJobFinishes: true
    rayClusterSpec: *cluster

RayService:
  apiVersion: ray.io/v1
  kind: RayService
  metadata: *metadata
  spec:
    serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
    rayClusterConfig: *cluster

RayCronJob:
  apiVersion: ray.io/v1
  kind: RayCronJob
  metadata: *metadata
  spec:
    schedule: "0 3 * * *"
    jobTemplate:
      spec: *job
