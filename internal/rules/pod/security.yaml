- rule: pod-security-context
  bad: {workerRay.securityContext: {privileged: true, allowPrivilegeEscalation: false}}
  good: {workerRay.securityContext: {allowPrivilegeEscalation: false}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].securityContext.allowPrivilegeEscalation
    message: a container that is privileged or has CAP_SYS_ADMIN cannot forbid privilege escalation, so the API server will refuse the pod
    fix: drop the privilege, or remove allowPrivilegeEscalation
