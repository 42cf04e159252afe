- rule: ports-no-dashboard
  kind: RayJob
  bad: {headRay.ports: [&gcs {name: gcs-server, containerPort: 6379}]}
  good: {headRay.ports: [*gcs, &dashboard {name: dashboard, containerPort: 8265}]}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.spec.containers[0].ports
    message: listing ports switches off the defaults, and none is named dashboard, so KubeRay never finds the dashboard and the RayJob stays initializing
    fix: 'add {name: dashboard, containerPort: 8265}'
- rule: ports-no-dashboard
  kind: RayJob
  both: {headRay.ports: [*gcs]}
  good: {head.headService.spec.ports: [{name: dashboard, port: 8265}]}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.spec.containers[0].ports
    message: listing ports switches off the defaults, and none is named dashboard, so KubeRay never finds the dashboard and the RayJob stays initializing
    fix: 'add {name: dashboard, containerPort: 8265}'
- rule: ports-no-dashboard
  kind: RayJob
  both: {job.rayClusterSpec: null, job.shutdownAfterJobFinishes: null, job.clusterSelector: {ray.io/cluster: shared}}
  badContext:
  - apiVersion: ray.io/v1
    kind: RayCluster
    metadata: &shared {name: shared, namespace: ml}
    spec: {headGroupSpec: {template: &withoutDashboard {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0", ports: [*gcs]}]}}}}
  context:
  - apiVersion: ray.io/v1
    kind: RayCluster
    metadata: *shared
    spec: {headGroupSpec: {template: *withoutDashboard, headService: {spec: {ports: [{name: dashboard, port: 8265}]}}}}
  finds:
  - severity: warning
    field: spec.clusterSelector[ray.io/cluster]
    message: the head of RayCluster "shared" lists ports and none is named dashboard, so KubeRay never finds the dashboard and the job stays initializing
    fix: 'add {name: dashboard, containerPort: 8265} to that head''s ports'

- rule: ports-no-gcs
  both: {head.headService.spec.type: ClusterIP}
  bad: {headRay.ports: [*dashboard]}
  good: {headRay.ports: [*dashboard, *gcs]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].ports
    message: the head Service does not pass port 6379, so workers cannot reach the head
    fix: 'add {name: gcs-server, containerPort: 6379}'
- rule: ports-no-gcs
  policy: {kuberay: {version: "1.1"}}
  bad: {headRay.ports: [*dashboard]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].ports
    message: the head Service does not pass port 6379, so workers cannot reach the head (KubeRay 1.1; this holds before 1.2)
    fix: 'add {name: gcs-server, containerPort: 6379}'

- rule: ports-dashboard-mismatch
  both: {head.rayStartParams.dashboard-port: "8266"}
  good: {headRay.ports: [{name: dashboard, containerPort: 8266}]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].ports
    message: the port named dashboard is 8265 but Ray listens on 8266, so KubeRay cannot reach it
    fix: make that port and rayStartParams' dashboard-port the same

- rule: exposure-dashboard
  both: {head.serviceType: LoadBalancer}
  good: {cluster.authOptions.mode: token}
  finds:
  - field: spec.headGroupSpec.serviceType
    message: a LoadBalancer Service publishes the dashboard without token auth, so anyone who reaches it can run code on the cluster
    fix: 'set authOptions.mode: token (Ray 2.52 or later), or keep the head Service internal'
- rule: exposure-dashboard
  kind: RayService
  policy: {rules: {exposure-dashboard: error}}
  bad: {head.enableIngress: true}
  finds:
  - severity: error
    field: spec.rayClusterConfig.headGroupSpec.enableIngress
    message: an Ingress publishes the dashboard without token auth, so anyone who reaches it can run code on the cluster
    fix: 'set authOptions.mode: token (Ray 2.52 or later), or keep the head Service internal'
- rule: exposure-dashboard
  bad: {head.headService.spec.type: NodePort}
  good: {head.headService.spec.type: ClusterIP}
  finds:
  - field: spec.headGroupSpec.headService.spec.type
    message: a NodePort Service publishes the dashboard without token auth, so anyone who reaches it can run code on the cluster
    fix: 'set authOptions.mode: token (Ray 2.52 or later), or keep the head Service internal'
