- rule: kuberay-feature-gate
  policy: {kuberay: {featureGates: {RayClusterMTLS: false}}}
  bad: {cluster.tlsOptions.enabled: true}
  finds:
  - field: spec.tlsOptions
    message: this needs KubeRay's feature gate RayClusterMTLS, which the policy says is off
    fix: remove it, or turn the gate on in the operator and the policy
