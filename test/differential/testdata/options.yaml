# Fields to lay over a minimal spec. Each entry is valid alone; together they may not be.
cluster:
- {enableInTreeAutoscaling: true}
- enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
    idleTimeoutSeconds: 60
    imagePullPolicy: Always
    resources: {requests: {cpu: 500m}, limits: {cpu: "1"}}
    env: [{name: LEVEL, value: debug}]
    securityContext: {runAsUser: 1000}
- {authOptions: {mode: token, secretName: token}}
- {rayVersion: 2.55.0, authOptions: {mode: token, enableK8sTokenAuth: true}}
- {tlsOptions: {enabled: true}}
- {gcsFaultToleranceOptions: {redisAddress: "redis:6379", redisPassword: {value: secret}}}
- {gcsFaultToleranceOptions: {backend: rocksdb, storage: {size: 1Gi}}}
- {historyServerOptions: {collectorOptions: {image: "collector:1", env: [{name: STORAGE_BACKEND, value: s3}]}}}
- {upgradeStrategy: {type: Recreate}}
- {suspend: false, managedBy: ray.io/kuberay-operator}
- {headGroupSpec: {resources: {cpu: "1"}, labels: {zone: a}}}
- {headGroupSpec: {rayStartParams: {num-cpus: "0"}}}
RayJob:
- {submissionMode: HTTPMode}
- {submissionMode: SidecarMode}
- {submissionMode: InteractiveMode, entrypoint: ""}
- {ttlSecondsAfterFinished: 60, activeDeadlineSeconds: 600, backoffLimit: 1}
- {suspend: true}
- {clusterSelector: {ray.io/cluster: shared}}
- {submitterConfig: {backoffLimit: 1}}
- {runtimeEnvYAML: "pip: [torch]"}
- {shutdownAfterJobFinishes: false, deletionStrategy: {onSuccess: {policy: DeleteCluster}, onFailure: {policy: DeleteWorkers}}}
- shutdownAfterJobFinishes: false
  deletionStrategy:
    deletionRules:
    - {policy: DeleteWorkers, condition: {jobStatus: FAILED, ttlSeconds: 10}}
    - {policy: DeleteSelf, condition: {jobStatus: FAILED, ttlSeconds: 60}}
RayService:
- {upgradeStrategy: {type: NewCluster}}
- {rayClusterDeletionDelaySeconds: 60, excludeHeadPodFromServeSvc: true}
- rayClusterConfig: {enableInTreeAutoscaling: true}
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions: {gatewayClassName: istio, stepSizePercent: 10, intervalSeconds: 30, maxSurgePercent: 50}
RayCronJob:
- {timeZone: Europe/Paris}
- {schedule: "@hourly", suspend: true}
