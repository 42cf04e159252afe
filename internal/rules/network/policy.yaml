- rule: network-policy-blocks
  context:
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: team-only, namespace: ml}
    spec: {podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {team: search}}}]}]}
  good: {worker.template.metadata.labels.team: search}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels
    message: NetworkPolicy "team-only" applies, and none lets group "workers" reach port 6379 of the head, so its workers never join
    fix: give the pods the labels that a policy allows, or add a policy for this traffic
- rule: network-policy-blocks
  kind: RayJob
  badContext:
  - &inside
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: same-namespace, namespace: ml}
    spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}]}]}
  context:
  - *inside
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: operator, namespace: ml}
    spec:
      podSelector: {matchLabels: {ray.io/node-type: head}}
      ingress: [{ports: [{port: 8265}], from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ray-system}}}]}]
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.metadata.labels
    message: NetworkPolicy "same-namespace" applies, and none lets the operator reach port 8265 of the head, so KubeRay never learns the state of the RayJob
    fix: give the pods the labels that a policy allows, or add a policy for this traffic
- rule: network-policy-blocks
  context:
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: egress, namespace: ml}
    spec: {podSelector: {}, policyTypes: [Egress], egress: [{ports: [{port: 6000, endPort: 6379}]}]}
  bad: {head.rayStartParams.port: "6380"}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels
    message: NetworkPolicy "egress" applies, and none lets group "workers" reach port 6380 of the head, so its workers never join
    fix: give the pods the labels that a policy allows, or add a policy for this traffic
