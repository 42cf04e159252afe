# A valid headService or serveService that uses every field that the Service rules read.
metadata:
  name: front
  labels: {team: ml, ray.io/cluster: replaced}
  annotations: {example.com/note: any text}
spec:
  type: LoadBalancer
  sessionAffinity: ClientIP
  externalTrafficPolicy: Local
  loadBalancerClass: example.com/lb
  loadBalancerSourceRanges: [10.0.0.0/8]
  allocateLoadBalancerNodePorts: true
  clusterIP: ""
  ports:
  - {name: web, port: 80, targetPort: 8265, nodePort: 30080, protocol: TCP}
  - {name: api, port: 81, targetPort: serve, nodePort: 30081}
