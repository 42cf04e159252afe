- rule: namespace-pod-security
  context: &restricted [{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {pod-security.kubernetes.io/enforce: restricted}}}]
  setting: &hardened
    headRay.securityContext: &safe {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
    workerRay.securityContext: *safe
  both: {cluster.enableInTreeAutoscaling: true}
  good: {cluster.autoscalerOptions.securityContext: *safe}
  finds:
  - field: spec.autoscalerOptions.securityContext
    message: the autoscaler container that KubeRay adds breaks the namespace's Pod Security level "restricted" (allowPrivilegeEscalation != false, unrestricted capabilities, runAsNonRoot != true, seccompProfile), so the pod is refused
    fix: 'give each container a securityContext with runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities.drop: [ALL] and seccompProfile.type: RuntimeDefault, and remove what the level forbids'
- rule: namespace-pod-security
  kind: RayJob
  context: *restricted
  setting: *hardened
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.submitterPodTemplate
    message: KubeRay's default submitter breaks the namespace's Pod Security level "restricted" (allowPrivilegeEscalation != false, unrestricted capabilities, runAsNonRoot != true, seccompProfile), so the pod is refused
    fix: 'use K8sJobMode with a submitterPodTemplate that has a securityContext with runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities.drop: [ALL] and seccompProfile.type: RuntimeDefault, or use HTTPMode'
- rule: namespace-pod-security
  context: [{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {pod-security.kubernetes.io/enforce: baseline}}}]
  policy: {cluster: {severity: error}}
  bad: {workerRay.securityContext.privileged: true}
  finds:
  - severity: error
    field: spec.workerGroupSpecs[0].template.spec
    message: group "workers" breaks the namespace's Pod Security level "baseline" (privileged), so the pod is refused
    fix: remove what the level forbids
- rule: namespace-pod-security # OpenShift fills the security contexts in.
  badContext: *restricted
  context:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: ml, labels: {pod-security.kubernetes.io/enforce: restricted}, annotations: {openshift.io/sa.scc.uid-range: 1000/10000}}
  finds:
  - field: spec.headGroupSpec.template.spec
    message: the head breaks the namespace's Pod Security level "restricted" (allowPrivilegeEscalation != false, unrestricted capabilities, runAsNonRoot != true, seccompProfile), so the pod is refused
    fix: 'give each container a securityContext with runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities.drop: [ALL] and seccompProfile.type: RuntimeDefault, and remove what the level forbids'
  - field: spec.workerGroupSpecs[0].template.spec
    message: group "workers" breaks the namespace's Pod Security level "restricted" (allowPrivilegeEscalation != false, unrestricted capabilities, runAsNonRoot != true, seccompProfile), so the pod is refused
    fix: 'give each container a securityContext with runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities.drop: [ALL] and seccompProfile.type: RuntimeDefault, and remove what the level forbids'
