- rule: runtimeenv-syntax
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: [pandas, scipy
  good:
    job.runtimeEnvYAML: |
      pip: [pandas, scipy]
- rule: runtimeenv-syntax
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      - pandas
  good:
    job.runtimeEnvYAML: |
      # nothing yet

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
- rule: runtimeenv-env-var-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars: {A: yes, B: , C: 1.10}
  good:
    job.runtimeEnvYAML: |
      env_vars: {A: 'yes', B: 1.2.3, C: 2024-01-02}
- rule: runtimeenv-env-var-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars:
      - {name: A, value: b}
  good:
    job.runtimeEnvYAML: |
      env_vars: []
- rule: runtimeenv-env-var-type
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        runtime_env:
          env_vars: {DEBUG: true}
  says: applications[0].runtime_env.env_vars.DEBUG

- rule: runtimeenv-type
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      excludes: data
  good:
    job.runtimeEnvYAML: |
      excludes: [data]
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

- rule: runtimeenv-conflict
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      conda: training
      pip: [pandas]
  good:
    job.runtimeEnvYAML: |
      pip: [pandas]
- rule: runtimeenv-conflict
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      image_uri: example.com/app:1
      pip: []
  good:
    job.runtimeEnvYAML: |
      image_uri: example.com/app:1
      env_vars: {A: b}
      pip:

- rule: runtimeenv-uri
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      working_dir: https://example.com/app.tar.gz
  good:
    job.runtimeEnvYAML: |
      working_dir: https://example.com/app.zip
- rule: runtimeenv-uri
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      py_modules: ['ftp://example.com/a.zip']
  good:
    job.runtimeEnvYAML: |
      py_modules: ['s3://bucket/a.whl', 'https://example.com/b.zip?token=1']
- rule: runtimeenv-uri
  kind: RayJob
  both: {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad:
    job.runtimeEnvYAML: |
      working_dir: http://example.com/app.zip
  severity: warning

- rule: runtimeenv-local-path
  kind: RayJob
  both: {job.submissionMode: HTTPMode}
  bad:
    job.runtimeEnvYAML: |
      working_dir: ./src
  good:
    job.runtimeEnvYAML: |
      working_dir: s3://bucket/src.zip
- rule: runtimeenv-local-path
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        runtime_env: {working_dir: .}

- rule: runtimeenv-submitter-path
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: requirements.txt
  good:
    job.runtimeEnvYAML: |
      pip: [pandas]
- rule: runtimeenv-submitter-path
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: /code"}
  good:
    job.submitterPodTemplate.spec:
      containers: [{name: submit, volumeMounts: [{name: code, mountPath: /code}]}]
      volumes: [{name: code, configMap: {name: code}}]

- rule: runtimeenv-ray-version
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: ['ray[train]==2.46.0']
  good:
    job.runtimeEnvYAML: |
      pip: ['ray[train]']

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
- rule: runtimeenv-expansion
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      env_vars: {A: 'a`b'}
  good:
    job.runtimeEnvYAML: |
      env_vars: {A: '^a$', B: 5$ each}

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
- rule: runtimeenv-ignored-key
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: [pandas]
      pip: [scipy]
  says: set twice
