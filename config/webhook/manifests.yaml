# Generated from charts/raygate by `make manifests`. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: raygate
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: raygate
      app.kubernetes.io/instance: "raygate"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: raygate
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: raygate-policy
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
data:
  policy.yaml: |
    apiVersion: raygate.io/v1
    kind: Policy
    mode: enforce
  raygate.lock: "{\"version\": 1, \"images\": {}}"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: raygate
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: ["apiextensions.k8s.io"]
    resources: [customresourcedefinitions]
    resourceNames: [workloads.kueue.x-k8s.io]
    verbs: [list, watch]
  - apiGroups: ["kueue.x-k8s.io"]
    resources: [localqueues]
    verbs: [list, watch]
  - apiGroups: ["kueue.x-k8s.io"]
    resources: [clusterqueues]
    verbs: [list, watch]
  - apiGroups: ["kueue.x-k8s.io"]
    resources: [cohorts]
    verbs: [list, watch]
  - apiGroups: ["kueue.x-k8s.io"]
    resources: [resourceflavors]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: ["ray.io"]
    resources: [rayclusters]
    verbs: [list, watch]
  - apiGroups: ["ray.io"]
    resources: [rayjobs]
    verbs: [list, watch]
  - apiGroups: ["ray.io"]
    resources: [rayservices]
    verbs: [list, watch]
  - apiGroups: ["rbac.authorization.k8s.io"]
    resources: [clusterrolebindings]
    verbs: [list, watch]
  - apiGroups: ["workload.codeflare.dev"]
    resources: [appwrappers]
    verbs: [list, watch]
  - apiGroups: ["apiextensions.k8s.io"]
    resources: [customresourcedefinitions]
    resourceNames: [rayjobs.ray.io]
    verbs: [list, watch]
  - apiGroups: ["apps"]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kueue-manager-config]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch]
  - apiGroups: ["scheduling.k8s.io"]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: ["kueue.x-k8s.io"]
    resources: [workloadpriorityclasses]
    verbs: [list, watch]
  - apiGroups: ["node.k8s.io"]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: ["karpenter.sh"]
    resources: [nodepools]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch]
  - apiGroups: ["networking.k8s.io"]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: ["security.istio.io"]
    resources: [peerauthentications]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: raygate
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: raygate
subjects:
  - kind: ServiceAccount
    name: raygate
    namespace: "raygate-system"
---
apiVersion: v1
kind: Service
metadata:
  name: raygate
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
  ports:
    - name: https
      port: 443
      targetPort: webhook
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: raygate
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: raygate
      app.kubernetes.io/instance: "raygate"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: raygate
        app.kubernetes.io/name: raygate
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: raygate
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: raygate
              app.kubernetes.io/instance: "raygate"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: raygate
              app.kubernetes.io/instance: "raygate"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: raygate
          image: "raygate:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --policy=/etc/raygate/policy.yaml
            - --lock=/etc/raygate/raygate.lock
            - --cert-dir=/var/run/raygate/certs
            - --address=:10250
            - --health-address=:8081
            - --metrics-address=:8080
            - --shutdown-delay=5s
            - --log-level=info
            - --events
          ports:
            - name: webhook
              containerPort: 10250
            - name: health
              containerPort: 8081
            - name: metrics
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: policy
              mountPath: /etc/raygate
              readOnly: true
            - name: certs
              mountPath: /var/run/raygate/certs
              readOnly: true
      volumes:
        - name: policy
          configMap:
            name: raygate-policy
        - name: certs
          secret:
            secretName: raygate-tls
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: 00-raygate
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    cert-manager.io/inject-ca-from: raygate-system/raygate
webhooks:
  - name: mutate.raygate.io
    reinvocationPolicy: IfNeeded
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service:
        name: raygate
        namespace: "raygate-system"
        port: 443
        path: /mutate
    rules:
      - apiGroups: [ray.io]
        apiVersions: [v1, v1alpha1]
        operations: [CREATE]
        resources: [rayclusters, rayjobs, rayservices]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - raygate-system
  - name: keep.mutate.raygate.io
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: raygate
        namespace: "raygate-system"
        port: 443
        path: /mutate
    rules:
      - apiGroups: [ray.io]
        apiVersions: [v1, v1alpha1]
        operations: [UPDATE]
        resources: [rayjobs]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - raygate-system
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: raygate
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    cert-manager.io/inject-ca-from: raygate-system/raygate
webhooks:
  - name: create.validate.raygate.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig:
      service:
        name: raygate
        namespace: "raygate-system"
        port: 443
        path: /validate
    rules:
      - apiGroups: [ray.io]
        apiVersions: [v1, v1alpha1]
        operations: [CREATE]
        resources: [rayclusters, rayjobs, rayservices, raycronjobs]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - raygate-system
  - name: update.validate.raygate.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: raygate
        namespace: "raygate-system"
        port: 443
        path: /validate
    rules:
      - apiGroups: [ray.io]
        apiVersions: [v1, v1alpha1]
        operations: [UPDATE]
        resources: [rayclusters, rayjobs, rayservices, raycronjobs]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - raygate-system
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: raygate-ca
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  isCA: true
  commonName: raygate-ca
  secretName: raygate-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: raygate-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: raygate
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  secretName: raygate-tls
  dnsNames:
    - raygate.raygate-system.svc
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: raygate-ca
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: raygate-selfsigned
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: raygate-ca
  namespace: "raygate-system"
  labels:
    app.kubernetes.io/name: raygate
    app.kubernetes.io/instance: "raygate"
    app.kubernetes.io/version: "0.1.0"
spec:
  ca:
    secretName: raygate-ca
