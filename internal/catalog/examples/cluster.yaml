- rule: name-too-long
  kind: RayJob
  bad: {metadata.name: nightly-retraining-of-the-ranking-model-region-a1}
  good: {metadata.name: nightly-ranking-a1}
- rule: name-too-long
  kind: RayJob
  both: {metadata.name: null}
  bad: {metadata.generateName: nightly-retraining-of-the-ranking-model-eu-}
  good: {metadata.generateName: nightly-retraining-of-the-ranking-model-e-}
  says: metadata.generateName
- rule: name-too-long
  kind: RayCronJob
  bad: {metadata.name: nightly-retraining-of-ranking-model-a}
  good: {metadata.name: nightly-retraining-of-ranking-models}

- rule: name-invalid
  bad: {metadata.name: llama3.1-train}
  good: {metadata.name: llama3-1-train}
- rule: name-invalid
  kind: RayCronJob
  bad: {metadata.name: 3d-render}

- rule: spec-missing
  bad: {spec: null}
- rule: spec-missing
  kind: RayJob
  bad: {spec: null}

- rule: group-no-containers
  bad: {workerPod.containers: []}
- rule: group-no-containers
  kind: RayJob
  bad: {headPod.containers: []}
- rule: group-no-containers
  kind: RayService
  bad: {head.template: {}}

- rule: group-name-duplicate
  olderCRDs: true
  both: {worker.groupName: workers}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: workers, template: &template {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  good: {"cluster.workerGroupSpecs[1]": {groupName: more, template: *template}}

- rule: group-name-reserved
  bad: {worker.groupName: headgroup}
  good: {worker.groupName: workers}

- rule: group-resources-conflict
  bad: {worker.resources: {ssd: "1"}, worker.rayStartParams.num-cpus: "1"}
  good: {worker.resources: {ssd: "1", CPU: "1"}}

- rule: group-resources-invalid
  bad: {worker.resources.memory: 4GB}
  good: {worker.resources.memory: 4Gi}

- rule: group-labels-invalid
  bad: {worker.rayStartParams.labels: zone=a}
  good: {worker.labels.zone: a}
- rule: group-labels-invalid
  bad: {head.labels.zone: zone a}

- rule: replicas-bounds
  both: {worker.maxReplicas: 4}
  bad: {worker.minReplicas: 5}
  good: {worker.minReplicas: 1}
- rule: replicas-bounds
  bad: {worker.minReplicas: -1, worker.maxReplicas: -1}

- rule: replicas-clamped
  both: {worker.maxReplicas: 4}
  bad: {worker.replicas: 6}
  good: {worker.replicas: 4}
- rule: replicas-clamped
  both: {worker.minReplicas: 3}
  bad: {worker.replicas: 2}
  good: {worker.replicas: null}

- rule: cluster-no-cpus
  kind: RayJob
  both: {head.rayStartParams.num-cpus: "0"}
  bad: {cluster.workerGroupSpecs: null}
  good: {worker.replicas: 1}

- rule: container-sidecar-first
  bad: {headPod.containers: [&proxy {name: proxy, image: "nginx:1.27"}, &ray {name: ray-head, image: "rayproject/ray:2.54.0"}]}
  good: {headPod.containers: [*ray, *proxy]}
- rule: container-sidecar-first
  bad: {workerPod.containers: [&logs {name: logs, image: "example.com/shipper:3"}, &app {name: ray-worker, image: "example.com/app:7"}]}
  good: {workerPod.containers: [*app, *logs]}

- rule: container-memory-small
  bad: {headRay.resources: {limits: {memory: 512Mi}}}
  good: {headRay.resources: {limits: {memory: 4Gi}}}

- rule: container-no-memory-limit
  policy: {rules: {container-no-memory-limit: warning}}
  bad: {workerRay.resources.limits.memory: null}
  good: {workerRay.resources.limits.memory: 4Gi}
  severity: warning

- rule: container-command-syntax
  bad: {workerRay.args: ["pip install numpy;"]}
  good: {workerRay.args: [pip install numpy]}
- rule: container-command-syntax
  bad: {workerRay.args: ["pip install numpy\n"]}

- rule: container-command
  bad: {workerRay.command: [bash, -c, pip install numpy]}
  good: {workerRay.command: [pip install numpy]}
- rule: container-command
  bad: {workerRay.command: [sleep, infinity]}
- rule: container-command
  bad: {headRay.command: [bash, -c, ray start --head]}
  good: {headRay.command: [bash, -c, ray start --head --block]}
- rule: container-command
  both: {headRay.command: [bash, -c, ray start --head --block]}
  bad: {head.rayStartParams.no-such-option: "1"}
  says: has no effect

- rule: ports-no-dashboard
  kind: RayJob
  bad: {headRay.ports: [&gcs {name: gcs-server, containerPort: 6379}]}
  good: {headRay.ports: [*gcs, &dashboard {name: dashboard, containerPort: 8265}]}
- rule: ports-no-dashboard
  kind: RayJob
  both: {headRay.ports: [*gcs]}
  good: {head.headService.spec.ports: [{name: dashboard, port: 8265}]}
- rule: ports-no-dashboard
  bad: {headRay.ports: [*gcs]}
  severity: warning

- rule: ports-no-gcs
  both: {head.headService.spec.type: ClusterIP}
  bad: {headRay.ports: [*dashboard]}
  good: {headRay.ports: [*dashboard, *gcs]}

- rule: ports-no-serve
  kind: RayService
  bad: {headRay.ports: [*dashboard]}
  good: {headRay.ports: [*dashboard, {name: serve, containerPort: 8000}]}

- rule: ports-dashboard-mismatch
  both: {head.rayStartParams.dashboard-port: "8266"}
  good: {headRay.ports: [{name: dashboard, containerPort: 8266}]}

- rule: gcsft-redis-without-options
  bad: {headRay.env: [&address {name: RAY_REDIS_ADDRESS, value: "redis:6379"}]}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}

- rule: gcsft-conflict
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  bad: {head.rayStartParams.redis-password: $REDIS_PASSWORD}
  good: {cluster.gcsFaultToleranceOptions.redisPassword.valueFrom.secretKeyRef: {name: redis, key: password}}

- rule: gcsft-options
  bad: {cluster.gcsFaultToleranceOptions.backend: redis}
  good: {cluster.gcsFaultToleranceOptions: {backend: redis, redisAddress: "redis:6379"}}

- rule: gcsft-no-redis
  both: {metadata.annotations: {ray.io/ft-enabled: "true"}}
  good: {headRay.env: [*address]}

- rule: gcsft-shared-storage
  kind: RayService
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  bad: {cluster.gcsFaultToleranceOptions.externalStorageNamespace: model}

- rule: auth-options
  both: &ray256 {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {cluster.authOptions: {enableK8sTokenAuth: true}}
  good: {cluster.authOptions: {mode: token, enableK8sTokenAuth: true}}

- rule: kuberay-feature-gate
  policy: {kuberay: {featureGates: {RayClusterMTLS: false}}}
  bad: {cluster.tlsOptions.enabled: true}

- rule: kuberay-cluster-only-option
  kind: RayJob
  bad: {cluster.upgradeStrategy.type: Recreate}
- rule: kuberay-cluster-only-option
  kind: RayService
  both: *ray256
  bad: {cluster.authOptions: {mode: token, enableK8sTokenAuth: true}}

- rule: kuberay-cluster-option
  both: {cluster.tlsOptions.enabled: true}
  bad: {workerRay.env: [{name: RAY_USE_TLS, value: "1"}]}
- rule: kuberay-cluster-option
  bad: {cluster.networkPolicy.workerGroups: [{groupName: other}], cluster.historyServerOptions.collectorOptions: {}}
  good: {cluster.networkPolicy.workerGroups: [{groupName: workers}]}

- rule: kuberay-service-option
  kind: RayService
  bad: {head.headService.metadata.name: head}
- rule: kuberay-service-option
  kind: RayService
  bad: {metadata.annotations: {ray.io/initializing-timeout: soon}, spec.upgradeStrategy.type: NewClusterWithIncrementalUpgrade}
  good: {metadata.annotations: {ray.io/initializing-timeout: 30m}}

- rule: kuberay-validation
  kind: RayService
  bad: {spec.upgradeStrategy.type: Rolling}
  good: {spec.upgradeStrategy.type: NewCluster}

- rule: container-read-only-root
  both: {workerRay.securityContext.readOnlyRootFilesystem: true}
  good: {workerRay.volumeMounts: [{name: tmp, mountPath: /tmp}], workerPod.volumes: [{name: tmp, emptyDir: {}}]}

- rule: container-probe-needs-wget
  both: {workerRay.image: "anyscale/ray:2.54.0-slim"}
  bad: {cluster.rayVersion: null}

- rule: replicas-zero
  kind: RayJob
  both: {worker.minReplicas: 0, worker.maxReplicas: 4, worker.replicas: null}
  good: {cluster.enableInTreeAutoscaling: true}
