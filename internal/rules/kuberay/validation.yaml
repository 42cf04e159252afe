- rule: kuberay-validation
  kind: RayService
  bad: {spec.upgradeStrategy.type: Rolling}
  good: {spec.upgradeStrategy.type: NewCluster}
  finds:
  - field: spec
    message: 'KubeRay refuses this: Spec.UpgradeStrategy.Type value Rolling is invalid, valid options are NewClusterWithIncrementalUpgrade, NewCluster, or None (KubeRay 1.8; this holds from 1.3 on)'
    fix: change it as the message says; the operator would only say so after admission
