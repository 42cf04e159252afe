- rule: network-mesh-mtls
  context: &mesh
  - {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {istio-injection: enabled}}}
  - {apiVersion: security.istio.io/v1, kind: PeerAuthentication, metadata: {name: default, namespace: ml}, spec: {mtls: {mode: STRICT}}}
  good: {worker.template.metadata.annotations: {sidecar.istio.io/nativeSidecar: "true"}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels[sidecar.istio.io/inject]
    message: the head demands mutual TLS, and the init container of group "workers" runs before an Istio sidecar that is not native, so it never reaches the head
    fix: 'annotate the pods with sidecar.istio.io/nativeSidecar: "true", or label all groups with sidecar.istio.io/inject: "false"'
- rule: network-mesh-mtls
  context: *mesh
  both: {worker.template.metadata.labels: &outside {sidecar.istio.io/inject: "false"}}
  good: {head.template.metadata.labels: *outside}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels[sidecar.istio.io/inject]
    message: the head demands mutual TLS and group "workers" has no Istio sidecar, so its workers never join
    fix: put all groups into the mesh, or none
