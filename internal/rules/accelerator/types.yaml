- rule: accelerator-type-unavailable
  kind: RayService
  both:
    workerPod.nodeSelector: {node.kubernetes.io/instance-type: g5.xlarge}
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1, accelerator_type: L4}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1, accelerator_type: A10G}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.accelerator_type: Ray looks for "L4" but the workers'' nodeSelector picks "A10G", so the replica is never scheduled'
    fix: remove it, or select nodes with that GPU

- rule: accelerator-type-unavailable
  kind: RayService
  both:
    workerPod.nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-t4}
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1, accelerator_type: H100}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1, accelerator_type: T4}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.accelerator_type: Ray looks for "H100" but the workers'' nodeSelector picks "T4", so the replica is never scheduled'
    fix: remove it, or select nodes with that GPU

- rule: accelerator-type-unavailable
  kind: RayService
  setting: &twoGPUs
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  both: {workerPod.nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: A100-80G
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: A100
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: Ray takes every such GPU for an A100, so no node has "A100-80G" and the replica is never scheduled'
    fix: write A100, or add "accelerator_type:A100-80G" to the group's custom resources

- rule: accelerator-type-unavailable
  kind: RayService
  setting: *twoGPUs
  both:
    cluster.enableInTreeAutoscaling: true
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: L4
  bad: {}
  good:
    worker.rayStartParams.resources: "'{\"accelerator_type:L4\": 1}'"
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: no group states the resource "accelerator_type:L4", so the autoscaler never adds a pod for this replica'
    fix: add it to the custom resources of group "workers", or remove accelerator_type
