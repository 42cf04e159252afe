- rule: service-invalid
  bad: {head.serviceType: Headless}
  good: {head.serviceType: ClusterIP}
  finds:
  - field: spec.headGroupSpec.serviceType
    message: '"Headless" is not a valid Service type, so the API server will refuse the head''s Service'
    fix: use one of ClusterIP, NodePort, LoadBalancer
