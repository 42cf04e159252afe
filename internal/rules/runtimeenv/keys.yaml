- rule: runtimeenv-syntax
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: [pandas, scipy
  good:
    job.runtimeEnvYAML: |
      pip: [pandas, scipy]
  finds:
  - field: spec.runtimeEnvYAML
    message: the text is not valid YAML (did not find expected ',' or ']'), so KubeRay refuses the job
    fix: correct the YAML
- rule: runtimeenv-syntax
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      - pandas
  good:
    job.runtimeEnvYAML: |
      # nothing yet
  finds:
  - field: spec.runtimeEnvYAML
    message: the text is a list, not a mapping, so KubeRay refuses the job
    fix: 'write it as key: value lines under `|`'

- rule: runtimeenv-env-var-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars:
        BATCH_SIZE: 64
  good:
    job.runtimeEnvYAML: |
      env_vars:
        BATCH_SIZE: "64"
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_vars.BATCH_SIZE: the value is a number, and Ray takes only strings, so submission fails once the cluster is up'
    fix: put it in quotes
- rule: runtimeenv-env-var-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars: {A: yes, B: , C: 1.10}
  good:
    job.runtimeEnvYAML: |
      env_vars: {A: 'yes', B: 1.2.3, C: 2024-01-02}
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_vars.A: the value is a boolean, and Ray takes only strings, so submission fails once the cluster is up'
    fix: put it in quotes
  - field: spec.runtimeEnvYAML
    message: 'env_vars.B: the value is empty, and Ray takes only strings, so submission fails once the cluster is up'
    fix: put it in quotes
  - field: spec.runtimeEnvYAML
    message: 'env_vars.C: the value is a number, and Ray takes only strings, so submission fails once the cluster is up'
    fix: put it in quotes
- rule: runtimeenv-env-var-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars:
      - {name: A, value: b}
  good:
    job.runtimeEnvYAML: |
      env_vars: []
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_vars: Ray takes a mapping here, and refuses a list'
    fix: write a mapping
- rule: runtimeenv-env-var-type
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        runtime_env:
          env_vars: {DEBUG: true}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].runtime_env.env_vars.DEBUG: the value is a boolean, and Ray takes only strings, so submission fails once the cluster is up'
    fix: put it in quotes

- rule: runtimeenv-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      excludes: data
  good:
    job.runtimeEnvYAML: |
      excludes: [data]
  finds:
  - field: spec.runtimeEnvYAML
    message: 'excludes: Ray takes a list here, and refuses this string'
    fix: write a list
- rule: runtimeenv-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: {package: [pandas]}
      config: {setup_timeout_seconds: 0}
      py_modules: [1]
  good:
    job.runtimeEnvYAML: |
      pip: {packages: [pandas], pip_check: false}
      config: {setup_timeout_seconds: -1}
  finds:
  - field: spec.runtimeEnvYAML
    message: 'pip: the mapping has no packages, so Ray refuses it'
    fix: list them under packages
  - field: spec.runtimeEnvYAML
    message: 'pip.package: Ray refuses this key'
    fix: did you mean "packages"?
  - field: spec.runtimeEnvYAML
    message: 'config.setup_timeout_seconds: Ray takes a whole number above 0 without quotes, or -1 for no timeout here, and refuses 0'
    fix: write a whole number above 0 without quotes, or -1 for no timeout
  - field: spec.runtimeEnvYAML
    message: 'py_modules[0]: Ray takes a string here, and refuses 1'
    fix: write a string

- rule: runtimeenv-conflict
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      conda: training
      pip: [pandas]
  good:
    job.runtimeEnvYAML: |
      pip: [pandas]
  finds:
  - field: spec.runtimeEnvYAML
    message: 'conda: Ray refuses conda beside pip'
    fix: keep one; conda can list pip packages itself
- rule: runtimeenv-conflict
  kind: RayJob
  policy: {rules: {runtimeenv-no-podman: ignore}}
  bad:
    job.runtimeEnvYAML: |
      image_uri: example.com/app:1
      pip: []
  good:
    job.runtimeEnvYAML: |
      image_uri: example.com/app:1
      env_vars: {A: b}
      pip:
  finds:
  - field: spec.runtimeEnvYAML
    message: 'pip: beside image_uri Ray takes only env_vars and config'
    fix: build it into the image

- rule: runtimeenv-expansion
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars:
        CACHE: ${DATA}/cache
  good:
    job.runtimeEnvYAML: |
      env_vars:
        CACHE: /data/cache
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_vars.CACHE: the submitter''s shell expands "$DATA" before Ray sees it (KubeRay 1.8; this holds from 1.3 on)'
    fix: use HTTPMode, which has no shell, or write the value out
- rule: runtimeenv-expansion
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars: {A: 'a`b'}
  good:
    job.runtimeEnvYAML: |
      env_vars: {A: '^a$', B: 5$ each}
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_vars.A: the submitter''s shell expands a $ or ` in this value before Ray sees it (KubeRay 1.8; this holds from 1.3 on)'
    fix: use HTTPMode, which has no shell, or write the value out

- rule: runtimeenv-ignored-key
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_var:
        MODE: fast
  good:
    job.runtimeEnvYAML: |
      env_vars:
        MODE: fast
  finds:
  - field: spec.runtimeEnvYAML
    message: 'env_var: Ray does not know this key, and passes over it'
    fix: did you mean "env_vars"?
- rule: runtimeenv-ignored-key
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: [pandas]
      pip: [scipy]
  finds:
  - field: spec.runtimeEnvYAML
    message: pip is set twice, and only the last counts
    fix: merge the two
