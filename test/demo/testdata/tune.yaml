# It fits the quota in examples/queues.yaml, but not beside the other examples.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: tune
  namespace: default
spec:
  entrypoint: python -c "import ray; ray.init(); print(ray.cluster_resources())"
  rayClusterSpec:
    rayVersion: "2.54.0"
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-head
            image: rayproject/ray:2.54.0
            resources:
              limits: {cpu: "1", memory: 4Gi}
    workerGroupSpecs:
    - groupName: workers
      replicas: 10
      minReplicas: 1
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-worker
            image: rayproject/ray:2.54.0
            resources:
              limits: {cpu: "2", memory: 8Gi}
