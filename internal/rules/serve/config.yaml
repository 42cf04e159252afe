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
  finds:
  - field: spec.serveConfigV2
    message: the config has no applications key, so the RayService never turns ready
    fix: list the applications under applications
- rule: serve-syntax
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications: [
  finds:
  - field: spec.serveConfigV2
    message: the text is not valid YAML (did not find expected node content), so no application is deployed
    fix: correct the YAML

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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].port: Serve refuses port inside an application'
    fix: move it to http_options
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
  finds:
  - field: spec.serveConfigV2
    message: 'proxy_location: Ray takes one of EveryNode, HeadOnly, Disabled here, and refuses this string'
    fix: write one of EveryNode, HeadOnly, Disabled
  - field: spec.serveConfigV2
    message: 'target_capacity: Ray takes a number from 0 to 100 here, and refuses 150'
    fix: write a number from 0 to 100
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].max_queued_requests: Ray takes a whole number without quotes, 1 or more, or -1 here, and refuses 0'
    fix: write a whole number without quotes, 1 or more, or -1
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.num_cpus: Ray takes a plain number, 0 or more here, and refuses this string'
    fix: write a plain number, 0 or more
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[1]: the deployment has no name, so Serve refuses the config'
    fix: add the name that it has in the code
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[1].user_config: Ray takes a mapping here, and refuses 3'
    fix: write a mapping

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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[1]: two applications have the route_prefix "/", so Serve refuses the whole config'
    fix: give each its own route_prefix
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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[1]: two applications have the name "default", so Serve refuses the whole config'
    fix: give each its own name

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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].import_path: "model" is not of the form module:app, so Serve refuses the config'
    fix: write module:app or module.app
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
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].import_path: "src/model.py:app" names a file, not a module, so the import fails'
    fix: name the module, as in "src.model:app"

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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].route_prefix: "/model/" is not a route prefix, so the application fails to deploy'
    fix: leave out the final '/'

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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].max_concurrent_queries: Ray no longer reads this key'
    fix: rename it to max_ongoing_requests
