- rule: image-runs-as-root
  lock: {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", read: linux/amd64, user: root}}
  both: {workerRay.image: "registry.example.com/ml/trainer:v12"}
  bad: {workerPod.securityContext: {runAsNonRoot: true}}
  good: {workerPod.securityContext: {runAsNonRoot: true, runAsUser: 1000}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" runs as root, so under runAsNonRoot the kubelet refuses to start it (locked at sha256:5b0bcabd1ed2)'
    fix: set runAsUser, or give the image a numeric USER other than 0
- rule: image-runs-as-root
  lock:
    registry.example.com/ml/trainer:v12: {digest: "sha256:5b0bcabd1ed2", read: linux/amd64, user: "ray:100"}
    registry.example.com/ml/trainer:v13: {digest: "sha256:131313131313", read: linux/amd64, user: "1000:0"}
  both: {workerRay.securityContext: {runAsNonRoot: true}}
  bad: {workerRay.image: "registry.example.com/ml/trainer:v12"}
  good: {workerRay.image: "registry.example.com/ml/trainer:v13"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" runs as "ray", which is no number, so under runAsNonRoot the kubelet refuses to start it (locked at sha256:5b0bcabd1ed2)'
    fix: set runAsUser, or give the image a numeric USER other than 0

- rule: image-architecture
  lock: &arm {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", platforms: [linux/arm64]}}
  both: &worker {workerRay.image: "registry.example.com/ml/trainer:v12"}
  bad: {workerPod.nodeSelector: {kubernetes.io/arch: amd64}}
  good: {workerPod.nodeSelector: {kubernetes.io/arch: arm64}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" is built for "linux/arm64", but every node that suits group "workers" has another architecture, so the container never starts (locked at sha256:5b0bcabd1ed2)'
    fix: build the image for the nodes' architecture, or select other nodes
- rule: image-architecture
  lock: *arm
  context:
  - {apiVersion: v1, kind: Node, metadata: {name: a, labels: {pool: a, kubernetes.io/arch: amd64}}, status: &room {allocatable: {cpu: "16", memory: 64Gi, pods: "110"}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b, labels: {pool: b, kubernetes.io/arch: arm64}}, status: *room}
  both: *worker
  bad: {workerPod.nodeSelector: {pool: a}}
  good: {workerPod.nodeSelector: {pool: b}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" is built for "linux/arm64", but every node that suits group "workers" has another architecture, so the container never starts (locked at sha256:5b0bcabd1ed2)'
    fix: build the image for the nodes' architecture, or select other nodes
