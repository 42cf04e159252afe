- rule: kueue-too-many-podsets
  kind: RayJob
  policy: {kueue: {maxPodSets: 3}}
  both: &queued {metadata.labels: &label {kueue.x-k8s.io/queue-name: batch}}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: g1, template: &template {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs
    message: 2 worker groups with the head and the submitter make 4 pod sets, and Kueue takes at most 3
    fix: merge groups, to at most 1
- rule: kueue-too-many-podsets
  kind: RayJob
  both:
    metadata.labels: *label
    cluster.workerGroupSpecs:
    - {groupName: g1, template: *template}
    - {groupName: g2, template: *template}
    - {groupName: g3, template: *template}
    - {groupName: g4, template: *template}
    - {groupName: g5, template: *template}
    - {groupName: g6, template: *template}
    - {groupName: g7, template: *template}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs
    message: 7 worker groups with the head and the submitter make 9 pod sets, and Kueue takes at most 8
    fix: merge groups, to at most 6; Kueue takes more from 0.18 on, so if you run that, say so with --kueue or the policy's kueue.version
- rule: kueue-too-many-podsets
  policy: {kueue: {version: "0.17"}}
  both:
    metadata.labels: *label
    cluster.workerGroupSpecs:
    - {groupName: g1, template: *template}
    - {groupName: g2, template: *template}
    - {groupName: g3, template: *template}
    - {groupName: g4, template: *template}
    - {groupName: g5, template: *template}
    - {groupName: g6, template: *template}
    - {groupName: g7, template: *template}
  bad: {"cluster.workerGroupSpecs[7]": {groupName: g8, template: *template}}
  finds:
  - field: spec.workerGroupSpecs
    message: 8 worker groups with the head make 9 pod sets, and Kueue 0.17 takes at most 8
    fix: merge groups, to at most 7

- rule: kueue-autoscaling-not-elastic
  both: {metadata.labels: *label, cluster.enableInTreeAutoscaling: true}
  good: {metadata.annotations: &elastic {kueue.x-k8s.io/elastic-job: "true"}}
  finds:
  - field: spec.enableInTreeAutoscaling
    message: Kueue refuses autoscaling on an object that is not elastic
    fix: 'turn autoscaling off, or annotate the object with kueue.x-k8s.io/elastic-job: "true"'
- rule: kueue-autoscaling-not-elastic
  kind: RayJob
  policy: &injected {kueue: {queues: {ml: batch}}}
  bad: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.rayClusterSpec.enableInTreeAutoscaling
    message: Kueue refuses autoscaling on an object that is not elastic (raygate injected the queue label "batch", from the policy's kueue.queues)
    fix: 'turn autoscaling off, or annotate the object with kueue.x-k8s.io/elastic-job: "true"'
- rule: kueue-autoscaling-not-elastic
  kind: RayCronJob
  policy: *injected
  both: {cluster.enableInTreeAutoscaling: true, job.shutdownAfterJobFinishes: null}
  good: {spec.jobTemplate.metadata.annotations: *elastic}
  finds:
  - field: spec.jobTemplate.spec.rayClusterSpec.enableInTreeAutoscaling
    message: Kueue refuses autoscaling on an object that is not elastic (raygate injected the queue label "batch", from the policy's kueue.queues)
    fix: 'turn autoscaling off, or annotate the object with kueue.x-k8s.io/elastic-job: "true"'
- rule: kueue-autoscaling-not-elastic
  policy: {kueue: {version: "0.17"}}
  both: {metadata.labels: *label, metadata.annotations: *elastic}
  bad: &autoscaling {cluster.enableInTreeAutoscaling: true}
  finds:
  - severity: warning
    field: spec.enableInTreeAutoscaling
    message: an elastic object needs Kueue's feature gate ElasticJobsViaWorkloadSlices, which is off by default (Kueue 0.17; this holds before 0.18)
    fix: if Kueue has it on, say so under the policy's kueue.featureGates
- rule: kueue-autoscaling-not-elastic
  policy: {kueue: {featureGates: {ElasticJobsViaWorkloadSlices: false}}}
  both: {metadata.labels: *label, metadata.annotations: *elastic}
  bad: *autoscaling
  finds:
  - field: spec.enableInTreeAutoscaling
    message: Kueue's feature gate ElasticJobsViaWorkloadSlices is off, so it refuses autoscaling even on an elastic object
    fix: turn autoscaling off, or have the gate turned on
- rule: kueue-autoscaling-not-elastic
  kind: RayJob
  policy: {kueue: {version: 0.15.1}}
  both: {metadata.labels: *label, metadata.annotations: *elastic}
  bad: *autoscaling
  finds:
  - field: spec.rayClusterSpec.enableInTreeAutoscaling
    message: Kueue refuses autoscaling under a queue (Kueue 0.15.1; this holds before 0.14.7, 0.15.2 and 0.16)
    fix: turn autoscaling off, or upgrade Kueue
- rule: kueue-autoscaling-not-elastic
  policy: {kueue: {version: "0.19"}}
  both: {metadata.labels: *label, metadata.annotations: *elastic, cluster.enableInTreeAutoscaling: true}
  bad: {spec.managedBy: kueue.x-k8s.io/multikueue}
  finds:
  - field: spec.enableInTreeAutoscaling
    message: Kueue refuses autoscaling on an elastic RayCluster under MultiKueue (Kueue 0.19; this holds from 0.18.5 and 0.19.1 on)
    fix: turn autoscaling off

- rule: kueue-group-name
  both: *queued
  bad: {worker.groupName: head}
  good: {worker.groupName: workers}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: Kueue already has a pod set named "head", so it refuses the group
    fix: rename the group
- rule: kueue-group-name
  kind: RayJob
  both: {metadata.labels: *label, worker.groupName: Submitter}
  good: {job.submissionMode: SidecarMode}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs[0].groupName
    message: Kueue already has a pod set named "submitter", so it refuses the group
    fix: rename the group
- rule: kueue-group-name
  both: {worker.groupName: a100.80gb}
  bad: *queued
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: '"a100.80gb" is not a valid pod set name, so Kueue never creates the Workload'
    fix: leave out the dots

- rule: kueue-job-keeps-cluster
  kind: RayJob
  both: *queued
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
  finds:
  - field: spec.shutdownAfterJobFinishes
    message: the job would keep its cluster after its quota is given back, so Kueue refuses it
    fix: 'set shutdownAfterJobFinishes: true'
- rule: kueue-job-keeps-cluster
  kind: RayJob
  both: {metadata.labels: *label, job.shutdownAfterJobFinishes: null}
  bad: {metadata.annotations: {raygate.io/keep-cluster: "true"}}
  finds:
  - field: spec.shutdownAfterJobFinishes
    message: the job would keep its cluster after its quota is given back, so Kueue refuses it
    fix: 'set shutdownAfterJobFinishes: true'

- rule: kueue-service-suspend
  kind: RayService
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch}, spec.suspend: true}
  good: {spec.suspend: true}
  finds:
  - rule: kueue-service-never-resumed
    field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue resumes a RayService but not its cluster, so the service takes quota and starts no pod (KubeRay 1.8; this holds from 1.7 on)
    fix: 'remove the label, or set spec.suspend: false on the RayCluster once Kueue has admitted the service'
  - field: spec.suspend
    message: Kueue never clears spec.suspend on a RayService, so it takes quota and does not start
    fix: use spec.rayClusterConfig.suspend instead

- rule: kueue-service-never-resumed
  kind: RayService
  bad: *queued
  good: {metadata.labels: null}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue resumes a RayService but not its cluster, so the service takes quota and starts no pod (KubeRay 1.8; this holds from 1.7 on)
    fix: 'remove the label, or set spec.suspend: false on the RayCluster once Kueue has admitted the service'
- rule: kueue-service-never-resumed
  kind: RayService
  policy: {kuberay: {version: "1.5"}}
  bad: *queued
  good: {metadata.labels: null}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue resumes a RayService but not its cluster, so the service takes quota and starts no pod (KubeRay 1.5; this holds before 1.6.1)
    fix: 'remove the label, or set spec.suspend: false on the RayCluster once Kueue has admitted the service'
