- rule: serve-syntax
  kind: RayService
  bad:
    spec.serveConfigV2: |
      name: model
      import_path: model:app
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
- rule: serve-syntax
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications: [

- rule: serve-value
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        port: 8000
  good:
    spec.serveConfigV2: |
      http_options: {port: 8000}
      applications:
      - name: model
        import_path: model:app
- rule: serve-value
  kind: RayService
  bad:
    spec.serveConfigV2: |
      proxy_location: everynode
      target_capacity: 150
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          max_queued_requests: 0
          ray_actor_options: {num_cpus: 500m}
        - user_config: 3
  good:
    spec.serveConfigV2: |
      proxy_location: EveryNode
      target_capacity: 50
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          max_queued_requests: -1
          ray_actor_options: {num_cpus: '0.5'}

- rule: serve-duplicate
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
      - name: admin
        import_path: admin:app
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
      - name: admin
        import_path: admin:app
        route_prefix: /admin
- rule: serve-duplicate
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - {import_path: a.b, route_prefix: null}
      - {import_path: a.c, route_prefix: null}
  good:
    spec.serveConfigV2: |
      applications:
      - {import_path: a.b, route_prefix: null}
      - {import_path: a.c, route_prefix: null, name: c}

- rule: serve-import-path
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - import_path: model
  good:
    spec.serveConfigV2: |
      applications:
      - import_path: model:app
- rule: serve-import-path
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - import_path: src/model.py:app
  good:
    spec.serveConfigV2: |
      applications:
      - import_path: src.model.app
  severity: warning

- rule: serve-route-prefix
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        route_prefix: /model/
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        route_prefix: /model

- rule: serve-replicas
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          autoscaling_config: {min_replicas: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          autoscaling_config: {min_replicas: 2, max_replicas: 4}
- rule: serve-replicas
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 2
          autoscaling_config: {max_replicas: 4}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: auto
          autoscaling_config: {min_replicas: 2}

- rule: serve-placement
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          placement_group_bundles: [{CPU: 0.5}, {CPU: 1}]
  good:
    spec.serveConfigV2: |
      applications:
      - import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          placement_group_bundles: [{CPU: 1}, {CPU: 0.5}]

- rule: serve-ignored-key
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          max_concurrent_queries: 10
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          max_ongoing_requests: 10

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
