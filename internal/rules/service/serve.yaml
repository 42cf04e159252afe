- rule: ports-no-serve
  kind: RayService
  bad: {headRay.ports: [&dashboard {name: dashboard, containerPort: 8265}, &gcs {name: gcs-server, containerPort: 6379}]}
  good: {headRay.ports: [*dashboard, *gcs, {name: serve, containerPort: 8000}]}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].ports
    message: listing ports switches off the defaults, and none is named serve, so the serve Service is never created
    fix: 'add {name: serve, containerPort: 8000}'
- rule: ports-no-serve
  kind: RayService
  policy: {kuberay: {version: "1.5"}}
  bad: {headRay.ports: [*dashboard, *gcs, {name: serve-http, containerPort: 8000}]}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].ports
    message: listing ports switches off the defaults, and none is named serve, so the serve Service is never created (KubeRay 1.5; this holds before 1.6)
    fix: 'add {name: serve, containerPort: 8000}'
- rule: ports-no-serve
  kind: RayService
  both: {headRay.ports: [*dashboard, *gcs], spec.serveService.metadata.name: api}
  good: {spec.serveService.spec.ports: [{name: serve, port: 8000}]}
  finds:
  - severity: error
    field: spec.serveService
    message: neither the head nor serveService has a port named serve, so the serve Service has no ports and the API server refuses it
    fix: 'add {name: serve, containerPort: 8000} to the head''s ports'
- rule: ports-no-serve
  kind: RayService
  both: {headRay.ports: [*dashboard, *gcs], spec.serveService.metadata.name: api}
  good: {spec.serveService.spec.clusterIP: None}
  finds:
  - severity: error
    field: spec.serveService
    message: neither the head nor serveService has a port named serve, so the serve Service has no ports and the API server refuses it
    fix: 'add {name: serve, containerPort: 8000} to the head''s ports'
- rule: ports-no-serve
  kind: RayService
  policy: {kuberay: {version: "1.5"}}
  both: {headRay.ports: [*dashboard, *gcs]}
  bad: {spec.serveService.spec.ports: [{name: http, port: 8000}]}
  good: {spec.serveService.spec.ports: [{name: serve, port: 8000}]}
  finds:
  - severity: error
    field: spec.serveService
    message: neither the head nor serveService has a port named serve, so the serve Service has no ports and the API server refuses it (KubeRay 1.5; this holds before 1.6)
    fix: 'add {name: serve, containerPort: 8000} to the head''s ports'
- rule: ports-no-serve # A plain cluster needs no port for the dashboard either.
  both: {headRay.ports: [*gcs]}
  bad: {metadata.annotations: {ray.io/enable-serve-service: "true"}, workerRay.readinessProbe.httpGet: {path: /-/healthz, port: 8000}}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].ports
    message: listing ports switches off the defaults, and none is named serve, so KubeRay fails on the serve Service and creates no pods
    fix: 'add {name: serve, containerPort: 8000}'

- rule: ports-serve-unreachable
  kind: RayService
  bad: {spec.serveService.spec.ports: [{name: http, port: 80, targetPort: 8000}]}
  good: {spec.serveService.spec.ports: [&http {name: serve, port: 80, targetPort: 8000}]}
  finds:
  - field: spec.serveService.spec.ports[0]
    message: KubeRay drops port 80, since no port of the head that is named serve or serve-* has its name
    fix: name it serve, or list a head port under the same name, which starts with serve-
- rule: ports-serve-unreachable
  kind: RayService
  bad: {spec.serveService.spec.ports: [{name: serve, port: 80}]}
  good: {spec.serveService.spec.ports: [{name: http, port: 8000}]}
  finds:
  - field: spec.serveService.spec.ports[0].targetPort
    message: the serve Service sends requests to port 80 of the pods, and Serve listens on 8000
    fix: 'set targetPort: 8000'
- rule: ports-serve-unreachable
  kind: RayService
  both: {spec.serveService.spec.ports: [{name: serve, port: 80, targetPort: serve}]}
  good: {headRay.ports: [*dashboard, *gcs, &serve {name: serve, containerPort: 8000}], workerRay.ports: [*serve]}
  finds:
  - field: spec.serveService.spec.ports[0].targetPort
    message: no container lists a port named "serve", so the serve Service has no endpoints
    fix: 'set targetPort: 8000'
- rule: ports-serve-unreachable
  kind: RayService
  policy: {kuberay: {version: "1.5"}}
  bad: {spec.serveService.spec.ports: [*http]}
  good: {spec.serveService.spec.ports: [{name: serve, port: 8000}]}
  finds:
  - field: spec.serveService.spec.ports[0]
    message: KubeRay keeps none of this port's settings, such as its targetPort and nodePort (KubeRay 1.5; this holds before 1.6)
    fix: write a Service of your own, or upgrade KubeRay
- rule: ports-serve-unreachable
  kind: RayService
  both:
    spec.serveConfigV2: |
      grpc_options: {grpc_servicer_functions: [model_pb2_grpc.add_ModelServicer_to_server]}
      applications: [{name: model, import_path: "model:app"}]
  good: {headRay.ports: [*dashboard, *gcs, *serve, {name: serve-grpc, containerPort: 9000}]}
  finds:
  - field: spec.serveConfigV2
    message: 'grpc_options: the serve Service does not pass port 9000, so clients cannot reach Serve''s gRPC proxy through it'
    fix: 'list the head''s ports, with {name: serve-grpc, containerPort: 9000} among them'
