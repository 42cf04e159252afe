- rule: network-host-dns
  both: {workerPod.hostNetwork: true}
  good: {workerPod.dnsPolicy: ClusterFirstWithHostNet}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.dnsPolicy
    message: under hostNetwork the pod uses the node's DNS, so group "workers" cannot find the head's Service, and its workers never join
    fix: 'set dnsPolicy: ClusterFirstWithHostNet'
- rule: network-host-dns
  both: {headPod.hostNetwork: true}
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: "redis.ml.svc:6379"}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "redis.example.com:6379"}
  finds:
  - field: spec.headGroupSpec.template.spec.dnsPolicy
    message: under hostNetwork the pod uses the node's DNS, so the head cannot find the Service of its Redis
    fix: 'set dnsPolicy: ClusterFirstWithHostNet'
- rule: network-host-dns
  kind: RayJob
  both: {job.submitterPodTemplate.spec: {hostNetwork: true, restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0"}]}}
  good: {job.submitterPodTemplate.spec.dnsPolicy: ClusterFirstWithHostNet}
  finds:
  - field: spec.submitterPodTemplate.spec.dnsPolicy
    message: under hostNetwork the pod uses the node's DNS, so the submitter cannot find the head's Service
    fix: 'set dnsPolicy: ClusterFirstWithHostNet'

- rule: network-host-ports
  both: &several {worker.replicas: 3, workerPod.hostNetwork: true, workerPod.dnsPolicy: ClusterFirstWithHostNet}
  good:
    workerPod.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {ray.io/group: workers}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.hostNetwork
    message: under hostNetwork every pod of group "workers" takes port 8080 of its node, so no two share a node, and those beyond the number of nodes stay Pending
    fix: remove hostNetwork, or use one large pod for each node and say so with a required podAntiAffinity
- rule: network-host-ports
  both: *several
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": 1}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 8}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.hostNetwork
    message: under hostNetwork every pod of group "workers" takes port 8080 of its node, so no two share a node, and those beyond the number of nodes stay Pending
    fix: remove hostNetwork, or use one large pod for each node and say so with a required podAntiAffinity
- rule: network-host-ports
  both:
    headPod.hostNetwork: true
    workerPod.hostNetwork: true
    workerPod.dnsPolicy: ClusterFirstWithHostNet
    workerRay.ports: [{name: metrics, containerPort: 8081}]
    worker.rayStartParams.metrics-export-port: "8081"
  good: {worker.rayStartParams.dashboard-agent-listen-port: "52366"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.dashboard-agent-listen-port
    message: group "workers" can share a node with the head, and under hostNetwork both agents want port 52365, so one of them fails
    fix: give each group its own dashboard-agent-listen-port and range of worker ports, or keep them apart
