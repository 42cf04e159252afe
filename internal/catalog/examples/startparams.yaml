- rule: startparams-unknown-option
  bad: {worker.rayStartParams.num_cpus: "1"}
  good: {worker.rayStartParams.num-cpus: "1"}
- rule: startparams-unknown-option
  bad: {head.rayStartParams.redis-max-memory: "1000000000"}
  good: {head.rayStartParams.redis-max-memory: "false"}
- rule: startparams-unknown-option
  both: {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {head.rayStartParams.later-option: "1"}
  severity: warning

- rule: startparams-value
  bad: {worker.rayStartParams.num-cpus: 1000m}
  good: {worker.rayStartParams.num-cpus: "1"}
- rule: startparams-value
  bad: {head.rayStartParams: {memory: "1e9", no-monitor: "1", log-style: plain, include-dashboard: maybe, num-gpus: "true", temp-dir: tmp}}
  good: {head.rayStartParams: {memory: "1_000_000_000", block: "1", no-monitor: "TRUE", include-dashboard: "true", num-cpus: $CPUS, node-ip-address: "$(hostname -i)"}}

- rule: startparams-head-only
  bad: {worker.rayStartParams.include-dashboard: "false"}

- rule: startparams-shell-split
  bad: {worker.rayStartParams.node-name: gpu node}
  good: {worker.rayStartParams.node-name: "'gpu node'"}

- rule: startparams-json-quoting
  bad: {worker.rayStartParams.resources: '{"ssd": 1}'}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
- rule: startparams-json-quoting
  bad: {worker.rayStartParams.resources: '"{"ssd":1}"'}
  good: {worker.rayStartParams.resources: '{\"ssd\":1}'}
- rule: startparams-json-quoting
  bad: {head.rayStartParams.system-config: '{\"a\":1,\"b\":2}'}
  good: {head.rayStartParams.system-config: '"{\"a\": 1, \"b\": 2}"'}
- rule: startparams-json-quoting
  both: {worker.rayStartParams.resources: '{"ssd": 1}'}
  good: {"workerRay.resources.limits[google.com/tpu]": 4}

- rule: startparams-json-quoting
  both: {workerRay.env: [{name: DISKS, value: "2"}]}
  bad: {worker.rayStartParams.resources: '''{"ssd": $DISKS}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": $(DISKS)}'''}

- rule: startparams-resources
  bad: {worker.rayStartParams.resources: '''{"GPU": 1, "ssd": 0.5}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
- rule: startparams-resources
  bad: {worker.rayStartParams.resources: '''{"ssd": "1"}'''}

- rule: startparams-isolation-off
  both: {worker.rayStartParams.system-reserved-cpu: "1.5"}
  good: {worker.rayStartParams.enable-resource-isolation: "true"}

- rule: startparams-missing-eval
  both:
    head.template.metadata.annotations: {ray.io/overwrite-container-cmd: "true"}
    head.rayStartParams.resources: '''{"ssd": 1}'''
  bad: {headRay.command: [bash, -c, $KUBERAY_GEN_RAY_START_CMD]}
  good: {headRay.command: [bash, -c, 'eval "$KUBERAY_GEN_RAY_START_CMD"']}

- rule: startparams-port-clash
  bad: {head.rayStartParams.object-manager-port: "15000"}
  good: {head.rayStartParams.object-manager-port: "8076"}
- rule: startparams-port-clash
  bad: {head.rayStartParams.node-manager-port: "6379"}
  good: {worker.rayStartParams.node-manager-port: "6379"}
- rule: startparams-port-clash
  bad: {worker.rayStartParams.min-worker-port: "8000"}
  good: {worker.rayStartParams: {min-worker-port: "0", max-worker-port: "0", object-manager-port: "15000"}}
  says: rayStartParams.min-worker-port

- rule: startparams-port-range
  bad: {worker.rayStartParams: {min-worker-port: "30000"}}
  good: {worker.rayStartParams: {min-worker-port: "30000", max-worker-port: "30999"}}
- rule: startparams-port-range
  bad: {worker.rayStartParams.worker-port-list: 10002-10010}
  good: {worker.rayStartParams.worker-port-list: "10002,10003"}

- rule: startparams-object-store
  both: {workerRay.resources.limits.memory: 4Gi}
  bad: {worker.rayStartParams.object-store-memory: "12000000000"}
  good: {worker.rayStartParams.object-store-memory: "1000000000"}
- rule: startparams-object-store
  bad: {worker.rayStartParams.object-store-memory: "1000"}
  good: {worker.rayStartParams: {object-store-memory: "12000000000", plasma-directory: /mnt}}

- rule: startparams-missing-gpus
  both: {worker.rayStartParams.num-gpus: "1"}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1}

- rule: startparams-dashboard-unreachable
  kind: RayJob
  bad: {head.rayStartParams.dashboard-host: 127.0.0.1}
  good: {head.rayStartParams.dashboard-host: 0.0.0.0}
- rule: startparams-dashboard-unreachable
  kind: RayService
  bad: {head.rayStartParams.include-dashboard: "false"}

- rule: startparams-object-store
  both: {worker.rayStartParams.object-store-memory: "12000000000", workerRay.resources.limits.memory: 64Gi}
  bad: {workerRay.volumeMounts: [{name: shm, mountPath: /dev/shm}], workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]}
  severity: warning
