- rule: group-name-invalid
  bad: {worker.groupName: gpu_workers}
  good: {worker.groupName: gpu-workers}
- rule: group-name-invalid # KubeRay lower-cases pod names.
  bad: {worker.groupName: GPU workers}
  good: {worker.groupName: GPU.workers}
- rule: group-name-invalid # KubeRay cuts pod names short.
  bad: {worker.groupName: workers_with-a-name-so-long-that-kuberay-cuts-it-short}
  good: {worker.groupName: workers-with-a-name-so-long-that-kuberay-cuts-it_short}

- rule: pod-container-name
  bad: {workerRay.name: ray_worker}
  good: {workerRay.name: ray-worker}
- rule: pod-container-name
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {"headPod.containers[1]": {name: autoscaler, image: "busybox:1.37"}}
  good: {"workerPod.containers[1]": {name: autoscaler, image: "busybox:1.37"}}
  says: autoscalerOptions
- rule: pod-container-name
  kind: RayJob
  both: {"headPod.containers[1]": {name: ray-job-submitter, image: "busybox:1.37"}}
  bad: {job.submissionMode: SidecarMode}
- rule: pod-container-name
  bad: {workerPod.initContainers: [{name: wait-gcs-ready, image: "busybox:1.37"}]}
  good: {workerPod.initContainers: [{name: wait-for-data, image: "busybox:1.37"}]}
  severity: warning

- rule: pod-image-missing
  bad: {"workerPod.containers[1]": {name: logs}}
  good: {"workerPod.containers[1]": {name: logs, image: "fluent/fluent-bit:4.0"}}

- rule: pod-mount-without-volume
  both: {workerPod.volumes: [{name: datasets, emptyDir: {}}]}
  bad: {workerRay.volumeMounts: [{name: dataset, mountPath: /data}]}
  good: {workerRay.volumeMounts: [{name: datasets, mountPath: /data}]}
  says: did you mean "datasets"?
- rule: pod-mount-without-volume # KubeRay adds shared-mem only along with its own mount.
  bad: {workerRay.volumeMounts: [{name: shared-mem, mountPath: /dev/shm}]}
  good: {workerRay.volumeMounts: [{name: shared-mem, mountPath: /cache}]}
- rule: pod-mount-without-volume
  both: {"headPod.containers[1]": {name: logs, image: "busybox:1.37", volumeMounts: [{name: ray-logs, mountPath: /tmp/ray}]}}
  good: {cluster.enableInTreeAutoscaling: true}
- rule: pod-mount-without-volume
  both: {"worker.template.metadata.annotations[vault.hashicorp.com/agent-inject]": "true"}
  bad: {workerRay.volumeMounts: [{name: vault-secrets, mountPath: /secrets}]}
  severity: warning
- rule: pod-mount-without-volume # The group has no pods to refuse.
  bad: {worker.replicas: 0, worker.minReplicas: 0, workerRay.volumeMounts: [{name: data, mountPath: /data}]}
  severity: warning

- rule: pod-mount-invalid
  both: {workerPod.volumes: [{name: data, emptyDir: {}}]}
  bad: {workerRay.volumeMounts: [{name: data, mountPath: /data, subPath: /train}]}
  good: {workerRay.volumeMounts: [{name: data, mountPath: /data, subPath: train}]}

- rule: pod-volume-invalid
  bad: {workerPod.volumes: [{name: code, configMap: {name: code, defaultMode: 755}}]}
  good: {workerPod.volumes: [{name: code, configMap: {name: code, defaultMode: 0755}}]}
- rule: pod-volume-invalid
  bad: {workerPod.volumes: [{name: code, emptyDir: {}, configMap: {name: code}}]}
  good: {workerPod.volumes: [{name: code}]}

- rule: pod-request-above-limit
  bad: {workerRay.resources.requests.cpu: "2"}
  good: {workerRay.resources.requests.cpu: 500m}
- rule: pod-request-above-limit
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}
  good: {cluster.autoscalerOptions.resources: {requests: {memory: 1G}, limits: {memory: 1Gi}}}
  says: autoscalerOptions.resources.requests.memory

- rule: pod-request-unequal-limit
  both: {"workerRay.resources.limits[nvidia.com/gpu]": 2}
  bad: {"workerRay.resources.requests[nvidia.com/gpu]": 1}
  good: {"workerRay.resources.requests[nvidia.com/gpu]": 2}
- rule: pod-request-unequal-limit
  bad: {workerRay.resources.requests.hugepages-2Mi: 1Gi}
  good: {workerRay.resources.limits.hugepages-2Mi: 1Gi}

- rule: pod-resource-invalid
  bad: {workerRay.resources.limits.gpu: 1}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1}
  says: nvidia.com/gpu
- rule: pod-resource-invalid
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": "0.5"}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1000m}

- rule: pod-port-invalid
  bad: {workerRay.ports: [{name: dashboard-agent-grpc, containerPort: 52366}]}
  good: {workerRay.ports: [{name: agent-grpc, containerPort: 52366}]}
- rule: pod-port-invalid
  both: {workerRay.ports: [{name: http, containerPort: 8080}]}
  bad: {workerPod.hostNetwork: true, workerPod.dnsPolicy: ClusterFirstWithHostNet}
  says: metrics

- rule: pod-env-invalid
  bad: {workerRay.env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]}
  good: {workerRay.env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]}
- rule: pod-env-invalid
  bad: {workerRay.env: [{name: TOKEN, value: none, valueFrom: {secretKeyRef: {name: hub, key: token}}}]}
  good: {workerRay.env: [{name: TOKEN, value: "", valueFrom: {secretKeyRef: {name: hub, key: token}}}]}

- rule: pod-label-invalid
  bad: {worker.template.metadata.labels.model: meta-llama/Llama-3-8B}
  good: {worker.template.metadata.labels.model: Llama-3-8B}
- rule: pod-label-invalid # KubeRay overwrites ray.io/group.
  bad: {"workerPod.nodeSelector[ray.io/group]": a b}
  good: {"worker.template.metadata.labels[ray.io/group]": a b}

- rule: pod-probe-invalid
  bad: {workerRay.livenessProbe: {timeoutSeconds: 10}}
  good: {workerRay.livenessProbe: {timeoutSeconds: 10, httpGet: {path: /api/healthz, port: 52365}}}

- rule: pod-toleration-invalid
  bad: {workerPod.tolerations: [{key: nvidia.com/gpu, operator: Exists, value: "true"}]}
  good: {workerPod.tolerations: [{key: nvidia.com/gpu, operator: Exists}]}

- rule: pod-affinity-invalid
  bad: {workerPod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Equal, values: [gpu]}]}]}
  good: {workerPod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}]}

- rule: pod-restart-policy
  kind: RayJob
  both: {job.submitterPodTemplate.spec.containers: [{name: submitter, image: "rayproject/ray:2.54.0"}]}
  bad: {job.submitterPodTemplate.spec.restartPolicy: Always}
  good: {job.submitterPodTemplate.spec.restartPolicy: Never}

- rule: pod-security-context
  bad: {workerRay.securityContext: {privileged: true, allowPrivilegeEscalation: false}}
  good: {workerRay.securityContext: {allowPrivilegeEscalation: false}}

- rule: pod-setting-invalid
  bad: {workerRay.imagePullPolicy: always}
  good: {workerRay.imagePullPolicy: Always}
- rule: pod-setting-invalid
  kind: RayJob
  bad: {job.submitterConfig.backoffLimit: -1}
  good: {job.submitterConfig.backoffLimit: 0}

- rule: ports-duplicate
  both: {headRay.ports: [{name: gcs-server, containerPort: 6379}, {name: dashboard, containerPort: 8265}]}
  bad: {"headRay.ports[2]": {name: prometheus, containerPort: 8080}}
  good: {"headRay.ports[2]": {name: metrics, containerPort: 8080}}
- rule: ports-duplicate
  bad: {head.headService.spec.ports: [{name: ui, port: 8265}]}
  good: {head.headService.spec.ports: [{name: ui, port: 80, targetPort: 8265}]}

- rule: service-port-invalid
  bad: {head.headService.spec.ports: [{port: 80, targetPort: 8265}]}
  good: {head.headService.spec.ports: [{name: ui, port: 80, targetPort: 8265}]}
- rule: service-port-invalid # KubeRay drops the ports that the head container does not name.
  kind: RayService
  bad: {spec.serveService.spec.ports: [{name: serve, port: 8000, nodePort: 30800}]}
  good: {spec.serveService.spec.ports: [{name: other, port: 8000, nodePort: 30800}]}

- rule: service-invalid
  bad: {head.serviceType: Headless}
  good: {head.serviceType: ClusterIP}
