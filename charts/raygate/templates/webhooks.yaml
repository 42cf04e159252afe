{{- $kinds := "rayclusters, rayjobs, rayservices, raycronjobs" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "raygate.configurationMetadata" (list . (include "raygate.mutatingName" .)) }}
webhooks:
  - name: mutate.raygate.io
    reinvocationPolicy: IfNeeded
    {{- include "raygate.webhook" (dict "root" . "path" "/mutate" "operation" "CREATE" "resources" "rayclusters, rayjobs") | nindent 4 }}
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
  - name: update.validate.raygate.io
    {{- include "raygate.webhook" (dict "root" . "path" "/validate" "operation" "UPDATE" "resources" $kinds) | nindent 4 }}
