apiVersion: raygate.io/v1
kind: Snapshot
context:
  ConfigMap:
    items:
    - names:
      - settings
      namespace: ml
      with:
        data:
          level: ""
    namespaces:
    - ml
  LimitRange:
    items: []
    namespaces:
    - ml
  Namespace:
    items:
    - names:
      - ml
  NetworkPolicy:
    items: []
    namespaces:
    - ml
  Node:
    items:
    - names:
      - twin-a
      - twin-b
      with:
        spec:
          providerID: kind
        status:
          allocatable:
            cpu: "4"
            memory: 16Gi
  PersistentVolumeClaim:
    items: []
    namespaces:
    - ml
  PriorityClass:
    items:
    - names:
      - system-cluster-critical
      - system-node-critical
  RayCluster:
    items: []
    namespaces:
    - ml
  ResourceQuota:
    items:
    - names:
      - compute
      namespace: ml
      with:
        spec:
          hard:
            cpu: "2"
    namespaces:
    - ml
  RuntimeClass:
    items: []
  Secret:
    items:
    - names:
      - hub
      namespace: ml
      with:
        data:
          token: ""
    namespaces:
    - ml
  ServiceAccount:
    items: []
    namespaces:
    - ml
platform:
  kuberay:
    fromCRD: true
    version: "1.8"
  kueue:
    installed: false
