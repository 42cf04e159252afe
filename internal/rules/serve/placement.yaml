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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].placement_group_bundles[0]: the replica runs in this bundle and needs 1 "CPU", but it has 0.5, so the application fails to deploy'
    fix: enlarge the first bundle, or lower ray_actor_options, where num_cpus is 1 by default
