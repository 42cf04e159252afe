- rule: image-registry-not-allowed
  policy: &registries {images: {allowedRegistries: [registry.example.com, docker.io/rayproject]}}
  bad: {workerRay.image: "registry.example.com.evil.io/ray:2.54.0"}
  good: {workerRay.image: "registry.example.com/ray:2.54.0"}
- rule: image-registry-not-allowed
  policy: *registries
  bad: {workerPod.initContainers: [{name: a, image: "evilregistry.example.com/a:1"}, {name: b, image: "rayproject2/b:1"}, {name: c, image: "busybox:1"}]}
  good: {workerPod.initContainers: [{name: a, image: "registry.example.com/a:1"}]}
- rule: image-registry-not-allowed
  policy: *registries
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.image: "registry.example.com:8443/ray:2.54.0"}
  says: autoscalerOptions.image
- rule: image-registry-not-allowed
  kind: RayJob
  policy: *registries
  bad: {job.runtimeEnvYAML: "image_uri: other.example.com/app:1"}
  good: {job.runtimeEnvYAML: "container: {image: registry.example.com/app:1}"}
- rule: image-registry-not-allowed
  kind: RayJob
  policy: *registries
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "other.example.com/submit:1"}]}}
- rule: image-registry-not-allowed
  kind: RayService
  policy: *registries
  bad: {spec.serveConfigV2: "applications: [{import_path: 'a:b', runtime_env: {container: {image: other.example.com/app:1}}}]"}

- rule: image-floating-tag
  policy: &floating {images: {forbidFloatingTags: true}}
  bad: {workerRay.image: "rayproject/ray:latest-gpu"}
  good: {workerRay.image: "rayproject/ray:2.54.0-gpu"}
- rule: image-floating-tag
  policy: *floating
  bad: {workerRay.image: rayproject/ray}
  good: {workerRay.image: "rayproject/ray:latest@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}

- rule: limit-workers
  policy: {limits: {maxWorkers: 8}}
  both: {cluster.enableInTreeAutoscaling: true, worker.numOfHosts: 4}
  bad: {worker.maxReplicas: 3}
  good: {worker.maxReplicas: 2}
- rule: limit-workers
  policy: {limits: {maxWorkers: 8}}
  both: {worker.maxReplicas: 2147483647}
  bad: {worker.replicas: 2147483647, worker.numOfHosts: 2147483647}
  good: {worker.replicas: 8}
  says: 4611686014132420609 workers
- rule: limit-workers
  policy: {limits: {maxWorkers: 100}, overrides: [{namespaces: ["m*"], limits: {maxWorkers: 2}}, {namespaces: [other], limits: {maxWorkers: 1}}]}
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
- rule: limit-workers
  policy:
    limits: {maxWorkers: 2}
    exceptions:
    - {rules: [limit-workers], objects: [{kind: RayCluster, name: "big-*"}], reason: a benchmark, expires: 2999-01-01}
    - {rules: [limit-workers], objects: [{name: train}], reason: a finished benchmark, expires: 2020-01-01}
  both: {worker.replicas: 3}
  good: {metadata.name: big-run}
- rule: limit-workers
  policy: {limits: {maxWorkers: 2}, allowIgnore: [limit-workers]}
  both: {worker.replicas: 3}
  good: {metadata.annotations: {raygate.io/ignore: "replicas-clamped, limit-workers"}}

- rule: limit-worker-groups
  policy: {limits: {maxWorkerGroups: 1}}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: more, template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}

- rule: limit-resources
  policy: {limits: {maxResources: {nvidia.com/gpu: 16}}}
  both: {cluster.enableInTreeAutoscaling: true, "workerRay.resources.limits[nvidia.com/gpu]": 8}
  bad: {worker.maxReplicas: 4}
  good: {worker.maxReplicas: 2}
- rule: limit-resources
  policy: {limits: {maxResources: {cpu: 10}}}
  both: {cluster.enableInTreeAutoscaling: true, cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 3, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  good: {metadata.annotations: {ray.io/ippr: '{"groups": {"workers": {"max-cpu": 2, "max-memory": "8Gi", "resize-timeout": 60}}}'}}
  says: 13500m cpu
- rule: limit-resources
  policy: {limits: {maxResources: {memory: 1Ti}}}
  bad: {worker.replicas: 2147483647, worker.maxReplicas: 2147483647, worker.numOfHosts: 2147483647}

- rule: limit-deadline
  kind: RayJob
  policy: &deadline {limits: {maxActiveDeadlineSeconds: 86400}}
  bad: {job.activeDeadlineSeconds: null}
  good: {job.activeDeadlineSeconds: 3600}
- rule: limit-deadline
  kind: RayCronJob
  policy: *deadline
  bad: {job.activeDeadlineSeconds: 86401}
  good: {job.activeDeadlineSeconds: 86400}

- rule: limit-required-label
  policy: {limits: {requiredLabels: [team]}}
  bad: {metadata.labels: null}
  good: {metadata.labels.team: search}

- rule: exposure-dashboard
  both: {head.serviceType: LoadBalancer}
  good: {cluster.authOptions.mode: token}
- rule: exposure-dashboard
  kind: RayService
  policy: {rules: {exposure-dashboard: error}}
  bad: {head.enableIngress: true}
  severity: error
- rule: exposure-dashboard
  bad: {head.headService.spec.type: NodePort}
  good: {head.headService.spec.type: ClusterIP}
  says: headService.spec.type

# Custom rules have no place in the reference, but are held to both front ends like the rest.
- rule: few-workers
  kind: RayJob
  policy:
    kueue: {queues: {ml: batch}}
    custom:
    - id: few-workers
      expression: queue != 'batch' || totals.workers <= 2 && groups.all(g, g.resources.cpu <= 1) && semver(rayVersion).minor() == 54
      message: the batch queue takes two small workers
    - {id: suspended, expression: "object.spec.suspend && object.metadata.labels.size() == 1", message: the job runs at once}
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  severity: error
