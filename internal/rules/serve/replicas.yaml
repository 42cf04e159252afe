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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].autoscaling_config.min_replicas: 2 is above max_replicas, which is 1, so the application fails to deploy'
    fix: raise max_replicas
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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].num_replicas: Serve refuses a fixed number beside autoscaling_config'
    fix: remove it, or write "auto"
