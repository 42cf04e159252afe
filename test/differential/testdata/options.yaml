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
- {gcsFaultToleranceOptions: {backend: rocksdb, storage: {claimName: gcs}}}
- {gcsFaultToleranceOptions: {redisAddress: "redis:6379", activePassiveHeadOptions: {enabled: true}}}
- {historyServerOptions: {collectorOptions: {image: "collector:1", env: [{name: STORAGE_BACKEND, value: s3}, {name: S3_REGION, value: north}]}}}
- {historyServerOptions: {collectorOptions: {env: [{name: STORAGE_BACKEND, value: gcs}, {name: GCS_BUCKET, value: logs}]}}}
- historyServerOptions:
    collectorOptions:
      env: [{name: STORAGE_BACKEND, value: azureblob}, {name: AZURE_STORAGE_AUTH_MODE, value: default}, {name: AZURE_STORAGE_ACCOUNT_URL, value: url}]
- historyServerOptions:
    collectorOptions:
      env: [{name: STORAGE_BACKEND, value: aliyunoss}, {name: ALIYUN_BUCKET, value: a}, {name: ALIYUN_ENDPOINT, value: b}, {name: ALIYUN_REGION, value: c}]
- {networkPolicy: {mode: DenyAllIngress, head: {ingressRules: [{}]}, workerGroups: [{groupName: workers, ingressRules: [{}]}]}}
- {networkPolicy: {mode: DenyAllEgress, worker: {egressRules: [{}]}}}
- headGroupSpec:
    template:
      spec:
        volumes: [{name: data, emptyDir: {}}]
        containers: [{name: ray, image: "rayproject/ray:2.54.0", env: [{name: LEVEL, value: "1"}], volumeMounts: [{name: data, mountPath: /data}]}]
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
