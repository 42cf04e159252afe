- rule: runtimeenv-uri
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      working_dir: https://example.com/app.tar.gz
  good:
    job.runtimeEnvYAML: |
      working_dir: https://example.com/app.zip
  finds:
  - field: spec.runtimeEnvYAML
    message: 'working_dir: "app.tar.gz" is not a .zip, which is all that Ray 2.54 unpacks, so it refuses the runtime env'
    fix: publish the folder as a .zip
- rule: runtimeenv-uri
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      py_modules: ['ftp://example.com/a.zip']
  good:
    job.runtimeEnvYAML: |
      py_modules: ['s3://bucket/a.whl', 'https://example.com/b.zip?token=1']
  finds:
  - field: spec.runtimeEnvYAML
    message: 'py_modules[0]: Ray 2.54 cannot fetch from "ftp://", so it refuses the runtime env'
    fix: use https, s3, gs, azure, abfss or file
- rule: runtimeenv-uri
  kind: RayJob
  both: {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad:
    job.runtimeEnvYAML: |
      working_dir: http://example.com/app.zip
  finds:
  - severity: warning
    field: spec.runtimeEnvYAML
    message: 'working_dir: Ray 2.54 cannot fetch from "http://", so it refuses the runtime env'
    fix: use https, s3, gs, azure, abfss or file

- rule: runtimeenv-local-path
  kind: RayJob
  both: {job.submissionMode: HTTPMode}
  bad:
    job.runtimeEnvYAML: |
      working_dir: ./src
  good:
    job.runtimeEnvYAML: |
      working_dir: s3://bucket/src.zip
  finds:
  - field: spec.runtimeEnvYAML
    message: 'working_dir: "./src" is a local path, and over HTTP Ray takes only URIs, so it refuses the runtime env'
    fix: use the URI of a .zip; for code in the image, remove the key
- rule: runtimeenv-local-path
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        runtime_env: {working_dir: .}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].runtime_env.working_dir: "." is a local path, and over HTTP Ray takes only URIs, so it refuses the runtime env'
    fix: use the URI of a .zip; for code in the image, remove the key

- rule: runtimeenv-submitter-path
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: requirements.txt
  good:
    job.runtimeEnvYAML: |
      pip: [pandas]
  finds:
  - field: spec.runtimeEnvYAML
    message: 'pip: "requirements.txt" is read in the submitter''s container, whose stock image has none of your files'
    fix: use the URI of a .zip or a list of packages, or mount the files in submitterPodTemplate
- rule: runtimeenv-submitter-path
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: /code"}
  good:
    job.submitterPodTemplate.spec:
      containers: [{name: submit, volumeMounts: [{name: code, mountPath: /code}]}]
      volumes: [{name: code, configMap: {name: code}}]
  finds:
  - field: spec.runtimeEnvYAML
    message: 'line 1 of the embedded YAML: working_dir: "/code" is read in the submitter''s container, whose stock image has none of your files'
    fix: use the URI of a .zip or a list of packages, or mount the files in submitterPodTemplate
