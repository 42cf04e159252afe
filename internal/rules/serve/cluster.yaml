- rule: serve-proxy-unready
  kind: RayService
  bad:
    spec.serveConfigV2: |
      proxy_location: HeadOnly
      applications:
      - name: model
        import_path: model:app
  good:
    spec.serveConfigV2: |
      proxy_location: EveryNode
      applications:
      - name: model
        import_path: model:app
  finds:
  - field: spec.serveConfigV2
    message: 'proxy_location: workers run no proxy but their default readiness probe asks for one, so they never turn ready'
    fix: use EveryNode, or give the workers their own readinessProbe

- rule: serve-port-mismatch
  kind: RayService
  bad:
    spec.serveConfigV2: |
      http_options: {port: 9000}
      applications:
      - name: model
        import_path: model:app
  good:
    spec.serveConfigV2: |
      http_options: {port: 8000}
      applications:
      - name: model
        import_path: model:app
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].ports
    message: Serve listens on 9000 but KubeRay probes the head on 8000, so it never gets traffic
    fix: make the port named serve and http_options.port the same
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].ports
    message: Serve listens on 9000 but KubeRay probes group "workers" on 8000, so it never gets traffic
    fix: make the port named serve and http_options.port the same

- rule: serve-replica-fits-no-node
  kind: RayService
  both: {workerRay.resources.limits.cpu: "1"}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options: no single pod has 2 "CPU", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods
- rule: serve-replica-fits-no-node
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {GPU: 1}]
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {CPU: 1}]
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].placement_group_bundles[1]: no single pod has 1 "GPU", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods

- rule: serve-exceeds-cluster
  kind: RayService
  both: {worker.replicas: 1}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 3
          ray_actor_options: {num_cpus: 1}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 2
          ray_actor_options: {num_cpus: 1}
  finds:
  - field: spec.serveConfigV2
    message: 'applications: the replicas need 3 CPUs in all, and the cluster has at most 2, so some never start'
    fix: lower num_replicas, or add workers
