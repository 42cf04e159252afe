- rule: ports-duplicate
  both: {headRay.ports: [{name: gcs-server, containerPort: 6379}, {name: dashboard, containerPort: 8265}]}
  bad: {"headRay.ports[2]": {name: prometheus, containerPort: 8080}}
  good: {"headRay.ports[2]": {name: metrics, containerPort: 8080}}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].ports[2].name
    message: port 8080 is not named "metrics", and KubeRay adds another 8080 that is, so the API server will refuse the head's Service
    fix: name it "metrics", or move it to another number
- rule: ports-duplicate
  bad: {head.headService.spec.ports: [{name: ui, port: 8265}]}
  good: {head.headService.spec.ports: [{name: ui, port: 80, targetPort: 8265}]}
  finds:
  - field: spec.headGroupSpec.headService.spec.ports[0].port
    message: port 8265 would be listed twice, so the API server will refuse the head's Service
    fix: remove or change it; KubeRay adds the head container's ports, or its defaults, to those listed here

- rule: service-port-invalid
  bad: {head.headService.spec.ports: [{port: 80, targetPort: 8265}]}
  good: {head.headService.spec.ports: [{name: ui, port: 80, targetPort: 8265}]}
  finds:
  - field: spec.headGroupSpec.headService.spec.ports[0].name
    message: a port has no name, and is not the only one, so the API server will refuse the head's Service
    fix: name it
- rule: service-port-invalid # KubeRay drops the ports that the head container does not name.
  kind: RayService
  bad: {spec.serveService.spec.ports: [{name: serve, port: 8000, nodePort: 30800}]}
  good: {spec.serveService.spec.ports: [{name: other, port: 8000, protocol: HTTP}]}
  finds:
  - field: spec.serveService.spec.ports[0].nodePort
    message: a ClusterIP Service cannot have a nodePort, so the API server will refuse the Serve Service (KubeRay 1.8; this holds from 1.6 on)
    fix: remove it, or set the type to NodePort
