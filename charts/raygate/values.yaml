# Build the image with `make image`, and push it where the cluster can pull it.
image:
  repository: raygate
  # Defaults to the chart's appVersion. A digest wins over a tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The policy file; apiVersion and kind are filled in. A change applies without a restart.
policy:
  mode: enforce

# The text of raygate.lock: --set-file lock=raygate.lock. A change applies without a restart.
lock: ""

# What raygate may watch beyond Kueue's and KubeRay's objects. With a group off, it says nothing that depends on it.
context:
  # LimitRanges, ResourceQuotas, ServiceAccounts, and the priority and runtime classes.
  podAdmission: true
  # Nodes and Karpenter's NodePools.
  nodes: true
  # PersistentVolumeClaims.
  volumes: true
  # NetworkPolicies and Istio's PeerAuthentications.
  network: true

certificates:
  # selfManaged, certManager or existingSecret.
  mode: selfManaged
  certManager:
    # Unset, the chart brings a CA of its own.
    issuerRef: {}
  existingSecret:
    # Holds tls.crt and tls.key for <Service>.<namespace>.svc.
    name: ""
    # The CA, as PEM. Leave it empty if something else injects it.
    caBundle: ""

webhook:
  # What the API server does while raygate cannot be reached: Fail or Ignore.
  failurePolicy:
    create: Fail
    update: Ignore
  # Refuses users' changes to spec, labels, annotations and ownerReferences while raygate cannot be reached, even under
  # update: Ignore. Controllers' updates, autoscaling and the removal of finalizers still pass. Needs Kubernetes 1.30.
  failClosedForUsers: false
  timeoutSeconds: 5
  # Puts back a RayJob's submitter image where an update drops it, as `kubectl apply` of an unchanged manifest does.
  keepSubmitter: true
  # The release's own namespace is always left out too.
  excludedNamespaces: [kube-system]
  # These narrow the webhooks further.
  namespaceSelector: {}
  objectSelector: {}
  matchConditions: []
  annotations: {}

ports:
  # 0 means 10250, which private GKE control planes can reach, or 9443 under hostNetwork, where 10250 is the kubelet's.
  webhook: 0
  health: 8081
  metrics: 8080
service:
  port: 443
# For control planes that cannot reach pod addresses. The restricted Pod Security profile forbids it.
hostNetwork: false

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
# Alerts for the Prometheus operator. They read the series that the ServiceMonitor brings.
prometheusRule:
  enabled: false
  labels: {}

# Records denials and would-be denials as Events in the object's namespace.
events:
  enabled: true

replicas: 2
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
# Unset, replicas are spread over nodes and zones where that is possible.
topologySpreadConstraints: []
affinity: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

# The image's own user is 65532. Naming none here lets OpenShift assign one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

logLevel: info
# How long a replica goes on answering after SIGTERM, while API servers learn that it is leaving.
shutdownDelaySeconds: 5
env: []

fullnameOverride: ""
