{{- $name := include "raygate.name" . -}}
{{- $selfManaged := eq .Values.certificates.mode "selfManaged" -}}
{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) -}}
{{- with .Values.image.digest }}{{ $image = printf "%s@%s" $.Values.image.repository . }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "raygate.metadata" (list . "") }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      {{- /* On the host's ports, a new pod may have no node until an old one has left. */}}
      maxSurge: {{ ternary 0 1 .Values.hostNetwork }}
      maxUnavailable: {{ ternary 1 0 .Values.hostNetwork }}
  selector:
    matchLabels:
      {{- include "raygate.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "raygate.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 30 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "raygate.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: raygate
          image: {{ $image | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --policy=/etc/raygate/policy.yaml
            - --lock=/etc/raygate/raygate.lock
            - --cert-dir=/var/run/raygate/certs
            - --address=:{{ include "raygate.port" . }}
            - --health-address=:{{ .Values.ports.health }}
            - --metrics-address=:{{ .Values.ports.metrics }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --log-level={{ .Values.logLevel }}
            {{- if include "raygate.events" . }}
            - --events
            {{- end }}
            {{- range $group, $on := .Values.context }}
            {{- if not $on }}
            - --without={{ $group }}
            {{- end }}
            {{- end }}
            {{- if $selfManaged }}
            - --cert-secret={{ .Release.Namespace }}/{{ include "raygate.secretName" . }}
            - --service={{ $name }}
            - --mutating-configuration={{ include "raygate.mutatingName" . }}
            - --validating-configuration={{ $name }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: webhook
              containerPort: {{ include "raygate.port" . }}
            - name: health
              containerPort: {{ .Values.ports.health }}
            - name: metrics
              containerPort: {{ .Values.ports.metrics }}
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
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: policy
              mountPath: /etc/raygate
              readOnly: true
            - name: certs
              mountPath: /var/run/raygate/certs
              {{- if not $selfManaged }}
              readOnly: true
              {{- end }}
      volumes:
        - name: policy
          configMap:
            name: {{ $name }}-policy
        - name: certs
          {{- if $selfManaged }}
          emptyDir:
            sizeLimit: 1Mi
          {{- else }}
          secret:
            secretName: {{ include "raygate.secretName" . }}
          {{- end }}
