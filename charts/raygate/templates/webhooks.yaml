{{- $kinds := "rayclusters, rayjobs, rayservices, raycronjobs" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "raygate.configurationMetadata" (list . (include "raygate.mutatingName" .)) }}
webhooks:
  - name: mutate.raygate.io
    reinvocationPolicy: IfNeeded
    {{- include "raygate.webhook" (dict "root" . "path" "/mutate" "operation" "CREATE" "resources" "rayclusters, rayjobs, rayservices") | nindent 4 }}
  {{- if .Values.webhook.keepSubmitter }}
  - name: keep.mutate.raygate.io
    {{- include "raygate.webhook" (dict "root" . "path" "/mutate" "operation" "UPDATE" "resources" "rayjobs") | nindent 4 }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "raygate.configurationMetadata" (list . (include "raygate.name" .)) }}
webhooks:
  - name: create.validate.raygate.io
    {{- include "raygate.webhook" (dict "root" . "path" "/validate" "operation" "CREATE" "resources" $kinds) | nindent 4 }}
  {{- $update := dict "root" . "path" "/validate" "operation" "UPDATE" "resources" $kinds }}
  {{- if and .Values.webhook.failClosedForUsers (eq .Values.webhook.failurePolicy.update "Ignore") }}
  {{- /* Each update meets exactly one of the two. If the condition cannot be evaluated, the second refuses the update. */}}
  {{- $mayFailOpen := include "raygate.mayFailOpen" . }}
  - name: update.validate.raygate.io
    {{- include "raygate.webhook" (merge (dict "condition" $mayFailOpen) $update) | nindent 4 }}
  - name: user-update.validate.raygate.io
    {{- include "raygate.webhook" (merge (dict "condition" (printf "!(\n%s\n)" $mayFailOpen) "failurePolicy" "Fail") $update) | nindent 4 }}
  {{- else }}
  - name: update.validate.raygate.io
    {{- include "raygate.webhook" $update | nindent 4 }}
  {{- end }}
