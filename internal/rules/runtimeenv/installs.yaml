- rule: runtimeenv-ray-version
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: ['ray[train]==2.46.0']
  good:
    job.runtimeEnvYAML: |
      pip: ['ray[train]']
  finds:
  - field: spec.runtimeEnvYAML
    message: 'pip[0]: "ray[train]==2.46.0" installs another Ray than the cluster''s 2.54.0, so Ray refuses the runtime env'
    fix: remove the version
- rule: runtimeenv-ray-version
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      uv: ['Ray >=2.40, <2.50']
  good:
    job.runtimeEnvYAML: |
      uv: ['raydp==1.6.2']
  finds:
  - field: spec.runtimeEnvYAML
    message: 'uv[0]: "Ray >=2.40, <2.50" installs another Ray than the cluster''s 2.54.0, so Ray refuses the runtime env'
    fix: remove the version
- rule: runtimeenv-ray-version
  kind: RayJob
  bad:
    job.runtimeEnvYAML: |
      pip: ['ray==2.46.0; python_version < "3.10"']
  good:
    job.runtimeEnvYAML: |
      pip: ['ray==2.54']
  finds:
  - severity: warning
    field: spec.runtimeEnvYAML
    message: 'pip[0]: "ray==2.46.0; python_version < \"3.10\"" installs another Ray than the cluster''s 2.54.0, so Ray refuses the runtime env'
    fix: remove the version
- rule: runtimeenv-ray-version
  kind: RayJob
  both: {headRay.image: &own "registry.example.com/ml/train:7", workerRay.image: *own}
  bad:
    job.runtimeEnvYAML: |
      pip: ['ray==2.46.0']
  good:
    job.runtimeEnvYAML: |
      pip: ['ray==2.54.0']
  finds:
  - severity: warning
    field: spec.runtimeEnvYAML
    message: 'pip[0]: "ray==2.46.0" installs another Ray than the cluster''s 2.54.0, so Ray refuses the runtime env'
    fix: remove the version

- rule: runtimeenv-no-podman
  kind: RayJob
  both:
    job.runtimeEnvYAML: |
      image_uri: registry.example.com/ml/app:7
  good: {headRay.image: &podman "registry.example.com/ml/podman:7", workerRay.image: *podman}
  finds:
  - field: spec.runtimeEnvYAML
    message: 'image_uri: Ray runs this image with podman, which the groups'' stock images lack, so the runtime env cannot be set up'
    fix: run the groups in this image and remove the key, or install podman in theirs and make them privileged
