# For `promtool test rules`: a healthy replica fires nothing, and one with every fault fires every alert.
rule_files: [rules.yaml]
tests:
- interval: 1m
  input_series:
  - {series: 'up{job="raygate",namespace="raygate-system"}', values: 1x30}
  - {series: 'raygate_policy_current{job="raygate",namespace="raygate-system"}', values: 1x30}
  - {series: 'raygate_lock_current{job="raygate",namespace="raygate-system"}', values: 1x30}
  - {series: 'raygate_internal_errors_total{job="raygate",namespace="raygate-system"}', values: 3x30}
  - {series: 'raygate_cache_current{job="raygate",namespace="raygate-system",resource="nodes"}', values: 1x10 0 1x20}
  - {series: 'raygate_admission_requests_total{job="raygate",namespace="raygate-system",verdict="denied"}', values: 0+9x30}
  - {series: 'raygate_admission_requests_total{job="raygate",namespace="raygate-system",verdict="overloaded"}', values: 0x20 5x10}
  - {series: 'raygate_certificate_expiry_timestamp_seconds{job="raygate",namespace="raygate-system"}', values: 9000000x30}
  - {series: 'raygate_policy_current{job="raygate",namespace="another-install"}', values: 0x30}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: []}
- interval: 1m
  input_series:
  - {series: 'up{job="raygate",namespace="raygate-system"}', values: 0x30}
  - {series: 'raygate_policy_current{job="raygate",namespace="raygate-system"}', values: 0x30}
  - {series: 'raygate_lock_current{job="raygate",namespace="raygate-system"}', values: 0x30}
  - {series: 'raygate_internal_errors_total{job="raygate",namespace="raygate-system"}', values: 0x25 1x5}
  - {series: 'raygate_cache_current{job="raygate",namespace="raygate-system",resource="nodes"}', values: 0x30}
  - {series: 'raygate_admission_requests_total{job="raygate",namespace="raygate-system",verdict="overloaded"}', values: 0+9x30}
  - {series: 'raygate_certificate_expiry_timestamp_seconds{job="raygate",namespace="raygate-system"}', values: 86400x30}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 30m
    exp_samples:
    - {labels: '{alertname="RaygateDown"}', value: 1}
    - {labels: '{alertname="RaygatePolicyBroken"}', value: 1}
    - {labels: '{alertname="RaygateLockBroken"}', value: 1}
    - {labels: '{alertname="RaygateInternalErrors"}', value: 1}
    - {labels: '{alertname="RaygateCacheStale"}', value: 1}
    - {labels: '{alertname="RaygateTurningRequestsAway"}', value: 1}
    - {labels: '{alertname="RaygateCertificateExpiring"}', value: 1}
  alert_rule_test:
  - alertname: RaygateCacheStale
    eval_time: 30m
    exp_alerts:
    - exp_labels: {resource: nodes, severity: warning}
      exp_annotations: {summary: "raygate cannot follow nodes, and judges by what it last saw."}
