apiVersion: raygate.io/v1
kind: Policy
mode: enforce
allowIgnore: [replicas-bounds]
kuberay:
  featureGates: {RayCronJob: false}
  operatorAccounts: [platform/ray]
defaults: {queue: true, suspend: true, shutdownAfterJobFinishes: true, submitter: true, submitterImage: "registry.example.com/submit:1"}
rules:
  exposure-dashboard: error
ray:
  versions: ">=2.52.0 <2.60.0"
  images:
    registry.example.com/ml/trainer: "2.54.0"
kueue:
  whenNoQueue: deny
  maxPodSets: 10
  fallbackQueue: spare
  queues: {search: batch}
images:
  allowedRegistries: [registry.example.com, docker.io/rayproject]
  forbidFloatingTags: true
limits:
  maxWorkers: 32
  maxWorkerGroups: 4
  maxResources: {nvidia.com/gpu: 16}
  maxActiveDeadlineSeconds: 86400
  requiredLabels: [team]
custom:
- id: no-gpus-on-head
  expression: groups.all(g, !g.head || g.resources[?'nvidia.com/gpu'].orValue(0) == 0)
  message: the head holds GPUs that training does not use
  fix: move the GPUs to a worker group
- id: misspelt-field
  expression: groups.all(g, g['head'] || g.maxReplica < 100)
  message: a rule with a slip in it loads too
  severity: warning
overrides:
- namespaces: ["sandbox-*"]
  mode: warn
- namespaces: [pretraining]
  limits:
    maxResources: {nvidia.com/gpu: 128}
exceptions:
- rules: [limit-deadline]
  objects: [{kind: RayJob, namespace: pretraining, name: base-model-*}]
  reason: the base model trains for weeks
  expires: 2099-06-30
