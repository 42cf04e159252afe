- rule: kueue-topology-invalid
  both: &queued {metadata.labels: {kueue.x-k8s.io/queue-name: batch}, worker.replicas: 4}
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-preferred-topology: 'example.com/block'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-preferred-topology]
    message: the template has both podset-required-topology and podset-preferred-topology, so Kueue refuses the object
    fix: keep one
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'block,rack'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-unconstrained-topology: 'true'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-required-topology]
    message: '"block,rack" is not the key of a node label, so Kueue refuses the object'
    fix: name one level of the Topology, such as kubernetes.io/hostname
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-unconstrained-topology: 'yes'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-preferred-topology: 'example.com/rack'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-unconstrained-topology]
    message: '"yes" is not a boolean, so Kueue refuses the object'
    fix: write "true"
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology: 'example.com/rack'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-slice-size: '2'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-slice-required-topology]
    message: the slices have a topology and no podset-slice-size, so Kueue refuses the object
    fix: set both, or neither
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-slice-size: '8'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-slice-size: '8'}, worker.numOfHosts: 2}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-slice-size]
    message: a slice of 8 pods is larger than the 4 of group "workers", so Kueue refuses the object
    fix: use smaller slices, or raise replicas
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-group-name: 'ray'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-group-name: 'ray'}, head.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-group-name: 'ray'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-group-name]
    message: group "ray" must have two pod sets and has 1, so Kueue refuses the object
    fix: give the name to the head and to one worker group
- rule: kueue-topology-invalid
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-preferred-topology: 'example.com/rack', kueue.x-k8s.io/podset-group-name: 'ray'}, head.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack', kueue.x-k8s.io/podset-group-name: 'ray'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-preferred-topology: 'example.com/rack'}, head.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-group-name]
    message: the pod sets of group "ray" ask for different topologies, so Kueue refuses the object
    fix: give both the same annotation
- rule: kueue-topology-invalid
  policy: {kueue: {featureGates: {TASMultiLayerTopology: true}}}
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology-constraints: '[{"topology": "example.com/rack", "size": 4}, {"topology": "kubernetes.io/hostname", "size": 3}]'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology-constraints: '[{"topology": "example.com/rack", "size": 4}, {"topology": "kubernetes.io/hostname", "size": 2}]'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-slice-required-topology-constraints]
    message: the size 3 is not positive, or does not divide that of the layer before, so Kueue refuses the object
    fix: list the layers from the largest down, as in 16, 4 and 2
- rule: kueue-topology-invalid
  policy: {kueue: {version: "0.17"}}
  both: *queued
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-slice-required-topology-constraints: '[{"topology": "example.com/rack", "size": 4}]'}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack'}}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-slice-required-topology-constraints]
    message: layers of slices need the feature gate TASMultiLayerTopology, so Kueue refuses the object (Kueue 0.17; this holds before 0.19)
    fix: have it turned on, and say so under the policy's kueue.featureGates

- rule: kueue-topology-unsupported
  both: {metadata.labels: {kueue.x-k8s.io/queue-name: batch}}
  context:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      resourceGroups:
      - coveredResources: [cpu, memory]
        flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 8}, {name: memory, nominalQuota: 64Gi}]}]
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-required-topology: 'example.com/rack'}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-required-topology]
    message: no flavor of "cpu" in ClusterQueue "shared" that suits group "workers" has a topologyName, so the object stays suspended
    fix: remove the annotation, or use a queue whose flavors have a Topology
