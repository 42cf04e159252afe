apiVersion: v1
kind: ConfigMap
{{ include "raygate.metadata" (list . "-policy") }}
data:
  policy.yaml: |
    apiVersion: raygate.io/v1
    kind: Policy
    {{- with omit (.Values.policy | default dict) "apiVersion" "kind" }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  raygate.lock: {{ .Values.lock | default `{"version": 1, "images": {}}` | quote }}
