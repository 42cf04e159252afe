- rule: pod-env-invalid
  bad: {workerRay.env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]}
  good: {workerRay.env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0].valueFrom.fieldRef.fieldPath
    message: '"status.podIp" is not a field that a pod can read here, so the API server will refuse the pod'
    fix: use metadata.labels['KEY'], metadata.annotations['KEY'] or one of metadata.name, metadata.namespace, metadata.uid, spec.nodeName, spec.serviceAccountName, status.hostIP, status.hostIPs, status.podIP, status.podIPs
- rule: pod-env-invalid
  bad: {workerRay.env: [{name: TOKEN, value: none, valueFrom: {secretKeyRef: {name: hub, key: token}}}]}
  good: {workerRay.env: [{name: TOKEN, value: "", valueFrom: {secretKeyRef: {name: hub, key: token}}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0].valueFrom
    message: variable "TOKEN" has both value and valueFrom, so the API server will refuse the pod
    fix: keep one
