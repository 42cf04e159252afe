- rule: pod-port-invalid
  bad: {workerRay.ports: [{name: dashboard-agent-grpc, containerPort: 52366}]}
  good: {workerRay.ports: [{name: agent-grpc, containerPort: 52366}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].ports[0].name
    message: '"dashboard-agent-grpc" is not a valid port name, so the API server will refuse the pod'
    fix: use at most 15 lower-case letters, digits and single inner hyphens, with at least one letter
- rule: pod-port-invalid
  both: {workerRay.ports: [{name: http, containerPort: 8080}]}
  bad: {workerPod.hostNetwork: true, workerPod.dnsPolicy: ClusterFirstWithHostNet}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].ports[0]
    message: KubeRay adds port 8080 for metrics, which under hostNetwork takes the host's port twice, so the API server will refuse the pod
    fix: give the Ray container a port named "metrics"
