- rule: tpu-selector
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector
    message: group "workers" has TPU chips but selects no topology, so GKE refuses it
    fix: add cloud.google.com/gke-tpu-topology

- rule: tpu-selector
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad: {}
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-topology: 2x2
      cloud.google.com/compute-class: tpus
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.nodeSelector
    message: group "workers" has TPU chips but selects no topology, so GKE refuses it
    fix: add cloud.google.com/gke-tpu-accelerator and cloud.google.com/gke-tpu-topology

- rule: tpu-selector
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-topology: 2x2
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.nodeSelector
    message: group "workers" has TPU chips but selects no kind of TPU, so GKE cannot provide its nodes
    fix: add cloud.google.com/gke-tpu-accelerator

- rule: tpu-topology
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v4-podslice
      cloud.google.com/gke-tpu-topology: 2x2
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v4-podslice
      cloud.google.com/gke-tpu-topology: 2x2x1
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-topology]
    message: a slice of tpu-v4-podslice has 3 dimensions, so no node has the topology "2x2"
    fix: use one such as 2x2x2

- rule: tpu-topology
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: v6e-4
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu7x
      cloud.google.com/gke-tpu-topology: 2x2x1
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-topology]
    message: '"v6e-4" is not a topology, so GKE refuses it'
    fix: write two or three numbers with x between them, such as 2x4

- rule: tpu-topology
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-podslice
      cloud.google.com/gke-tpu-topology: 2x2
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu8x
      cloud.google.com/gke-tpu-topology: 2x2x1
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]
    message: GKE has no TPU named "tpu-v6e-podslice", so the pods stay pending
    fix: did you mean "tpu-v6e-slice"?

- rule: tpu-topology
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 1x4
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-topology]
    message: GKE offers no tpu-v6e-slice in the topology "1x4", so the pods stay pending
    fix: use one such as 4x4

- rule: tpu-topology
  both:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 4x4
    worker.numOfHosts: 4
  bad:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 8}
  good:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: a pod of group "workers" must take a whole machine, whose count of chips is 4 in this slice, and asks for 8
    fix: 'set google.com/tpu: 4'

- rule: tpu-topology
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 1}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 1x1
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: a pod of group "workers" must take a whole machine, whose count of chips is 4 in this slice, and asks for 1
    fix: 'set google.com/tpu: 4'

- rule: tpu-hosts
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 4x4
  bad: {worker.numOfHosts: 2}
  good: {worker.numOfHosts: 4}
  finds:
  - field: spec.workerGroupSpecs[0].numOfHosts
    message: a "4x4" slice with 4 chips to a pod needs numOfHosts 4, not 2, so GKE refuses group "workers"
    fix: 'set numOfHosts: 4, and count whole slices in replicas'

- rule: tpu-hosts
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 8}
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice
      cloud.google.com/gke-tpu-topology: 2x4
  bad: {worker.numOfHosts: 2}
  good: {worker.numOfHosts: 1}
  finds:
  - field: spec.workerGroupSpecs[0].numOfHosts
    message: a "2x4" slice with 8 chips to a pod needs numOfHosts 1, not 2, so GKE refuses group "workers"
    fix: 'set numOfHosts: 1, and count whole slices in replicas'

# Two replicas of one pod may be joined into a slice by other means.
- rule: tpu-hosts
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v4-podslice
      cloud.google.com/gke-tpu-topology: 2x2x2
  bad: {worker.replicas: 2}
  good: {worker.numOfHosts: 2}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].numOfHosts
    message: a "2x2x2" slice with 4 chips to a pod needs numOfHosts 2, not 1, so GKE refuses group "workers"
    fix: 'set numOfHosts: 2, and count whole slices in replicas'

- rule: tpu-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
  bad:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu7x
      cloud.google.com/gke-tpu-topology: 2x2x1
  good:
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v5p-slice
      cloud.google.com/gke-tpu-topology: 2x2x1
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]
    message: the autoscaler of Ray 2.54.0 does not know "tpu7x", and crashes
    fix: use a newer Ray, or turn autoscaling off

- rule: tpu-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
    workerPod.nodeSelector:
      cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
      cloud.google.com/gke-tpu-topology: 2x2
  bad:
    cluster.rayVersion: "2.39.0"
    headRay.image: rayproject/ray:2.39.0
    workerRay.image: rayproject/ray:2.39.0
  good:
    cluster.rayVersion: "2.46.0"
    headRay.image: rayproject/ray:2.46.0
    workerRay.image: rayproject/ray:2.46.0
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]
    message: the autoscaler of Ray 2.39.0 does not know "tpu-v6e-slice", and crashes
    fix: use a newer Ray, or turn autoscaling off

# So may the head and one worker.
- rule: tpu-hosts
  both:
    headRay.resources.limits: &chips {cpu: 1, memory: 4Gi, google.com/tpu: 4}
    workerRay.resources.limits: *chips
    headPod.nodeSelector: &slice {cloud.google.com/gke-tpu-accelerator: tpu-v4-podslice, cloud.google.com/gke-tpu-topology: 2x2x2}
    workerPod.nodeSelector: *slice
  good: {worker.numOfHosts: 2}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].numOfHosts
    message: a "2x2x2" slice with 4 chips to a pod needs numOfHosts 2, not 1, so GKE refuses group "workers"
    fix: 'set numOfHosts: 2, and count whole slices in replicas'
