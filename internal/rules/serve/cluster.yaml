- rule: serve-proxy-unready
  kind: RayService
  bad:
    spec.serveConfigV2: |
      proxy_location: HeadOnly
      applications:
      - name: model
        import_path: model:app
  good:
    spec.serveConfigV2: |
      proxy_location: EveryNode
      applications:
      - name: model
        import_path: model:app
  finds:
  - field: spec.serveConfigV2
    message: 'proxy_location: workers run no proxy but their default readiness probe asks for one, so they never turn ready'
    fix: use EveryNode, or give the workers their own readinessProbe

- rule: serve-port-mismatch
  kind: RayService
  bad:
    spec.serveConfigV2: |
      http_options: {port: 9000}
      applications:
      - name: model
        import_path: model:app
  good:
    spec.serveConfigV2: |
      http_options: {port: 8000}
      applications:
      - name: model
        import_path: model:app
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].ports
    message: Serve listens on 9000 but KubeRay probes the head on 8000, so it never gets traffic
    fix: make the port named serve and http_options.port the same
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].ports
    message: Serve listens on 9000 but KubeRay probes group "workers" on 8000, so it never gets traffic
    fix: make the port named serve and http_options.port the same

- rule: serve-no-applications
  kind: RayService
  bad: {spec.serveConfigV2: "applications: []"}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
  finds:
  - field: spec.serveConfigV2
    message: 'line 1 of the embedded YAML: applications: with no application the workers run no proxy, so their default readiness probe fails and the RayService never turns ready'
    fix: list an application, or give the workers their own readinessProbe

- rule: serve-no-applications
  kind: RayService
  both: {cluster.workerGroupSpecs: null}
  bad: {spec.serveConfigV2: "applications: []"}
  good: {}
  finds:
  - field: spec.serveConfigV2
    message: 'line 1 of the embedded YAML: applications: with no application KubeRay never takes the cluster to be ready'
    fix: list an application
