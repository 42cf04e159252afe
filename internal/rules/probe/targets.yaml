- rule: probe-cannot-pass
  bad: {workerRay.readinessProbe.httpGet: &gcs {path: /api/gcs_healthz, port: 8265}}
  good: {workerRay.readinessProbe.httpGet: &agent {path: /api/local_raylet_healthz, port: 52365}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: only the head listens on port 8265, so the pod is not ready
    fix: probe /api/local_raylet_healthz on port 52365, or remove the probe and use KubeRay's
- rule: probe-cannot-pass
  bad: {workerRay.livenessProbe.exec.command: [sh, -c, "wget -qO- localhost:52365/api/local_raylet_healthz && wget -qO- localhost:8265/api/gcs_healthz"]}
  good: {workerRay.livenessProbe.exec.command: [sh, -c, "wget -qO- localhost:8265/api/gcs_healthz || wget -qO- localhost:52365/api/local_raylet_healthz"]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].livenessProbe
    message: only the head listens on port 8265, so the kubelet restarts the container
    fix: probe /api/local_raylet_healthz on port 52365, or remove the probe and use KubeRay's
- rule: probe-cannot-pass # KubeRay's default ports are the Service's, and only metrics is added to the container.
  bad: {headRay.readinessProbe.tcpSocket.port: dashboard}
  good: {headRay.readinessProbe.tcpSocket.port: metrics}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].readinessProbe
    message: the container has no port named "dashboard", so the probe never passes
    fix: use the port's number, or list the port under that name
- rule: probe-cannot-pass
  bad: {headRay.readinessProbe.httpGet.port: 6379}
  good: {headRay.readinessProbe.tcpSocket.port: 6379}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].readinessProbe
    message: the GCS on port 6379 does not speak HTTP, so the pod is not ready
    fix: use a tcpSocket, or probe /api/gcs_healthz on the dashboard's port
- rule: probe-cannot-pass
  both: {workerRay.readinessProbe.httpGet: *agent}
  bad: {worker.rayStartParams.dashboard-agent-listen-port: "52400"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: the raylet's health is served on port 52400, and the probe calls 52365, so the pod is not ready
    fix: make the probe's port and dashboard-agent-listen-port the same
- rule: probe-cannot-pass
  both: {cluster.rayVersion: 2.52.0, headRay.image: &old "rayproject/ray:2.52.0", workerRay.image: *old}
  bad: {workerRay.readinessProbe.httpGet: {path: /api/healthz, port: 52365}}
  good: {workerRay.readinessProbe.httpGet: *agent}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: Ray 2.52.0 does not serve /api/healthz, so the pod is not ready
    fix: probe /api/local_raylet_healthz on port 52365, or remove the probe and use KubeRay's
- rule: probe-cannot-pass
  kind: RayService
  bad: {headRay.readinessProbe.httpGet: &proxy {path: /-/healthz, port: 8000}}
  good: {headRay.readinessProbe.httpGet: *gcs}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].readinessProbe
    message: the probe waits for Serve's proxy, and KubeRay deploys Serve only once the head is ready, so the pod is not ready
    fix: probe /api/local_raylet_healthz on port 52365, or remove the probe and use KubeRay's
- rule: probe-cannot-pass
  kind: RayService
  bad: {workerRay.livenessProbe: {httpGet: *proxy, initialDelaySeconds: 300}}
  good: {workerRay.readinessProbe.httpGet: *proxy}
  finds:
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].livenessProbe
    message: Serve runs a proxy only on workers that have a replica, and on the others the probe fails, so the kubelet restarts the container
    fix: ask for the proxy in the readinessProbe alone

- rule: probe-without-proxy
  kind: RayService
  bad: {workerRay.readinessProbe.httpGet: *agent}
  good: {workerRay.readinessProbe.httpGet: *proxy}
  finds:
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: group "workers" turns ready without a Serve proxy, which runs only on workers that have a replica, so some requests are refused
    fix: have the readinessProbe call /-/healthz on Serve's port
- rule: probe-without-proxy
  kind: RayService
  both:
    spec.serveConfigV2: "{proxy_location: HeadOnly, applications: [{name: model, import_path: 'model:app'}]}"
    headRay.ports: [{name: dashboard, containerPort: 8265}, {name: serve, containerPort: 8000}]
    workerRay.readinessProbe.httpGet: *agent
  good: {spec.serveService.spec.ports: [{name: serve, port: 8000, targetPort: serve}]}
  finds:
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: group "workers" turns ready and joins the serve Service, but only the head runs a proxy, so some requests are refused
    fix: use EveryNode, or give serveService a targetPort by a name that only the head's ports have
- rule: probe-without-proxy # A script of one's own may ask the proxy.
  both: {metadata.annotations: {ray.io/enable-serve-service: "true"}}
  good: {workerRay.readinessProbe.exec.command: [/ready.sh]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: group "workers" turns ready without a Serve proxy, which runs only on workers that have a replica, so some requests are refused
    fix: have the readinessProbe call /-/healthz on Serve's port
