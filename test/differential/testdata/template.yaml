# A valid pod template that uses every field that the pod rules read.
metadata:
  labels: {team: ml, example.com/tier: batch, ray.io/group: replaced}
  annotations: {Example.com/Note: any text}
spec:
  restartPolicy: Never
  serviceAccountName: ray
  priorityClassName: ray
  runtimeClassName: ray
  hostname: node
  subdomain: ray
  nodeName: node.example
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 60
  preemptionPolicy: PreemptLowerPriority
  hostNetwork: false
  hostPID: false
  shareProcessNamespace: true
  dnsPolicy: None
  dnsConfig: {nameservers: [10.0.0.10, 10.0.0.11, 10.0.0.12]}
  hostAliases: [{ip: 10.0.0.1, hostnames: [db.example]}]
  nodeSelector: {example.com/pool: gpu}
  securityContext:
    runAsUser: 1000
    runAsGroup: 100
    fsGroup: 100
    supplementalGroups: [10]
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: spot, operator: Equal, value: "true", effect: NoExecute, tolerationSeconds: 60}
  topologySpreadConstraints:
  - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {team: ml}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: zone, operator: In, values: [a]}, {key: cores, operator: Gt, values: ["8"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [old]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}, {key: zone, operator: NotIn, values: [b]}]}}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, namespaces: [ml], labelSelector: {matchExpressions: [{key: team, operator: In, values: [ml]}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, podAffinityTerm: {topologyKey: host, namespaceSelector: {matchLabels: {team: ml}}}}
  resourceClaims: [{name: gpus, resourceClaimName: gpus}]
  volumes:
  - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
  - {name: code, configMap: {name: code, defaultMode: 0755, items: [{key: main.py, path: main.py, mode: 0644}]}}
  - {name: keys, secret: {secretName: keys, items: [{key: id, path: id}]}}
  - {name: data, persistentVolumeClaim: {claimName: data}}
  - {name: host, hostPath: {path: /mnt, type: Directory}}
  - {name: nfs, nfs: {server: files, path: /export}}
  - {name: bucket, csi: {driver: csi.example.com}}
  - {name: disk, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
  - name: about
    downwardAPI:
      items:
      - {path: labels, fieldRef: {fieldPath: metadata.labels}}
      - {path: cpu, resourceFieldRef: {containerName: ray, resource: limits.cpu}}
  - name: all
    projected:
      sources: [{configMap: {name: code}}, {secret: {name: keys}}, {serviceAccountToken: {path: token, expirationSeconds: 600}}]
  initContainers:
  - {name: fetch, image: "busybox:1.37", ports: [{containerPort: 9000, hostPort: 9000}], volumeMounts: [{name: data, mountPath: /data}]}
  - {name: proxy, image: "busybox:1.37", restartPolicy: Always, startupProbe: {grpc: {port: 9001}}}
  containers:
  - name: ray
    image: rayproject/ray:2.54.0
    imagePullPolicy: IfNotPresent
    terminationMessagePolicy: File
    ports:
    - {name: gcs-server, containerPort: 6379, protocol: TCP}
    - {name: dashboard, containerPort: 8265, hostPort: 8265}
    - {name: serve, containerPort: 8000}
    - {name: serve-grpc, containerPort: 9000}
    resources:
      claims: [{name: gpus}]
      requests: {cpu: 500m, memory: 4Gi, nvidia.com/gpu: "1", hugepages-2Mi: 4Mi}
      limits: {cpu: "1", memory: 4Gi, nvidia.com/gpu: "1", hugepages-2Mi: 4Mi, ephemeral-storage: 1Gi}
    env:
    - {name: MODE, value: fast}
    - {name: IP, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
    - {name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}
    - {name: CPUS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
    - {name: LEVEL, valueFrom: {configMapKeyRef: {name: code, key: level}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: keys, key: token}}}
    envFrom: [{prefix: APP_, configMapRef: {name: code}}, {secretRef: {name: keys}}]
    volumeMounts:
    - {name: scratch, mountPath: /scratch, subPath: ray}
    - {name: code, mountPath: /code, subPathExpr: $(MODE)}
    - {name: host, mountPath: /host, mountPropagation: HostToContainer}
    livenessProbe: {httpGet: {port: dashboard, scheme: HTTP}, successThreshold: 1, periodSeconds: 5, terminationGracePeriodSeconds: 5}
    readinessProbe: {tcpSocket: {port: 6379}, successThreshold: 2, initialDelaySeconds: 5, timeoutSeconds: 2, failureThreshold: 3}
    lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {sleep: {seconds: 5}}}
    securityContext:
      runAsUser: 1000
      privileged: false
      allowPrivilegeEscalation: false
      capabilities: {add: [SYS_ADMIN]}
      seccompProfile: {type: Localhost, localhostProfile: ray.json}
      appArmorProfile: {type: Unconfined}
  - name: logs
    image: busybox:1.37
    ports: [{name: http, containerPort: 2020, hostPort: 2020}]
    securityContext: {privileged: true}
    volumeMounts: [{name: scratch, mountPath: /scratch, mountPropagation: Bidirectional}]
