{{/* Short enough for the longest suffix to fit in 63 characters. */}}
{{- define "raygate.name" -}}
{{- $name := ternary .Release.Name (printf "%s-raygate" .Release.Name) (contains "raygate" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{/* The API server calls configurations in name order, and Kueue's defaulter should see the queue label. */}}
{{- define "raygate.mutatingName" -}}
00-{{ include "raygate.name" . }}
{{- end -}}

{{- define "raygate.secretName" -}}
{{- if eq .Values.certificates.mode "existingSecret" -}}
{{- required "certificates.existingSecret.name must be set in mode existingSecret" .Values.certificates.existingSecret.name -}}
{{- else -}}
{{- include "raygate.name" . }}-{{ ternary "cert" "tls" (eq .Values.certificates.mode "selfManaged") -}}
{{- end -}}
{{- end -}}

{{- define "raygate.port" -}}
{{- $port := .Values.ports.webhook | default (ternary 9443 10250 .Values.hostNetwork) | int -}}
{{- if and .Values.hostNetwork (eq $port 10250) -}}
{{- fail "ports.webhook cannot be 10250 under hostNetwork: that is the kubelet's port" -}}
{{- end -}}
{{- $port -}}
{{- end -}}

{{/* Empty if Events are off. Values that an upgrade reuses may lack the key. */}}
{{- define "raygate.events" -}}
{{- if dig "enabled" true (.Values.events | default dict) }}on{{ end -}}
{{- end -}}

{{- define "raygate.selector" -}}
app.kubernetes.io/name: raygate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "raygate.labels" -}}
{{ include "raygate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* Takes the root and a suffix for the name. */}}
{{- define "raygate.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "raygate.name" $root }}{{ last . }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "raygate.labels" $root | nindent 4 }}
{{- end -}}

{{/* Takes the root and the name. */}}
{{- define "raygate.configurationMetadata" -}}
{{- $root := first . -}}
{{- $annotations := deepCopy $root.Values.webhook.annotations -}}
{{- if eq $root.Values.certificates.mode "certManager" -}}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" $root.Release.Namespace (include "raygate.name" $root)) -}}
{{- end -}}
metadata:
  name: {{ last . }}
  labels:
    {{- include "raygate.labels" $root | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{/* What the webhooks share. Takes root, path, operation and resources, and optionally failurePolicy and a CEL condition. */}}
{{- define "raygate.webhook" -}}
{{- $values := .root.Values -}}
{{- $excluded := append $values.webhook.excludedNamespaces .root.Release.Namespace | uniq -}}
{{- $selector := deepCopy $values.webhook.namespaceSelector -}}
{{- $outside := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $excluded -}}
{{- $_ := set $selector "matchExpressions" (prepend ($selector.matchExpressions | default list) $outside) -}}
admissionReviewVersions: [v1]
sideEffects: {{ if and (eq .path "/validate") (include "raygate.events" .root) }}NoneOnDryRun{{ else }}None{{ end }}
matchPolicy: Equivalent
failurePolicy: {{ .failurePolicy | default (get $values.webhook.failurePolicy (lower .operation)) }}
timeoutSeconds: {{ $values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "raygate.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
    port: {{ $values.service.port }}
    path: {{ .path }}
  {{- if and (eq $values.certificates.mode "existingSecret") $values.certificates.existingSecret.caBundle }}
  caBundle: {{ b64enc $values.certificates.existingSecret.caBundle }}
  {{- end }}
rules:
  - apiGroups: [ray.io]
    apiVersions: [v1, v1alpha1]
    operations: [{{ .operation }}]
    resources: [{{ .resources }}]
    scope: Namespaced
namespaceSelector:
  {{- toYaml $selector | nindent 2 }}
{{- with $values.webhook.objectSelector }}
objectSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- $conditions := $values.webhook.matchConditions | default list }}
{{- with .condition }}
{{- $conditions = append $conditions (dict "name" "raygate.io/failure-policy" "expression" .) }}
{{- end }}
{{- with $conditions }}
matchConditions:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}
