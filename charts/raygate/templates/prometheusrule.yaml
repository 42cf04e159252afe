{{- $rule := .Values.prometheusRule | default dict -}}
{{- if $rule.enabled -}}
{{- $own := printf `job=%q, namespace=%q` (include "raygate.name" .) .Release.Namespace -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "raygate.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "raygate.labels" . | fromYaml) ($rule.labels | default dict) | toYaml | nindent 4 }}
spec:
  groups:
    - name: raygate
      rules:
        - alert: RaygateDown
          expr: absent(up{ {{- $own -}} } == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No replica of raygate answers, so by default no Ray object can be created.
        - alert: RaygatePolicyBroken
          expr: min(raygate_policy_current{ {{- $own -}} }) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The policy file is broken. Running replicas keep the last good one, and new ones cannot start.
        - alert: RaygateLockBroken
          expr: min(raygate_lock_current{ {{- $own -}} }) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The lock file is broken, so images are judged by the last good one.
        - alert: RaygateInternalErrors
          expr: sum(increase(raygate_internal_errors_total{ {{- $own -}} }[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: raygate failed on an object or in a look-up. Its log has the cause.
        - alert: RaygateCacheStale
          expr: min by (resource) (raygate_cache_current{ {{- $own -}} }) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: raygate cannot follow {{ "{{ $labels.resource }}" }}, and judges by what it last saw.
        - alert: RaygateTurningRequestsAway
          expr: sum by (verdict) (rate(raygate_admission_requests_total{ {{- $own -}} , verdict=~"overloaded|namespace-unknown"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: raygate keeps turning requests away unjudged, as {{ "{{ $labels.verdict }}" }}.
        - alert: RaygateCertificateExpiring
          expr: min(raygate_certificate_expiry_timestamp_seconds{ {{- $own -}} }) - time() < 14 * 24 * 3600
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The serving certificate ends within two weeks, and has not been renewed.
{{- end }}
