- rule: policy-undecided
  offline: true
  policy:
    overrides:
    - namespaceSelector: {matchLabels: {tier: trial}}
      limits: {maxWorkers: 0}
  context:
  - {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {tier: research}}}
  badContext: []
  finds:
  - field: metadata.namespace
    message: overrides[0] depends on the labels of namespace "ml", which is not in view, so it was left out
    fix: pass the Namespace's manifest or use --cluster; `kubectl apply --dry-run=server` also judges who you are
