- rule: kuberay-feature-gate
  policy: {kuberay: {featureGates: {RayClusterMTLS: false}}}
  bad: {cluster.tlsOptions.enabled: true}
  finds:
  - field: spec.tlsOptions
    message: this needs KubeRay's feature gate RayClusterMTLS, which the policy says is off
    fix: remove it, or turn the gate on in the operator and the policy
- rule: kuberay-feature-gate
  policy: {kuberay: {version: "1.8"}}
  bad: {cluster.tlsOptions.enabled: true}
  finds:
  - severity: warning
    field: spec.tlsOptions
    message: this needs the feature gate RayClusterMTLS, which is off by default in KubeRay 1.8
    fix: if the operator has it on, say so under the policy's kuberay.featureGates
