# Admitted with a warning: it asks for more replicas than maxReplicas allows.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: notebook
  namespace: default
spec:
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
    replicas: 6
    minReplicas: 1
    maxReplicas: 4
    rayStartParams: {}
    template:
      spec:
        containers:
        - name: ray-worker
          image: rayproject/ray:2.54.0
          resources:
            limits: {cpu: "2", memory: 8Gi}
