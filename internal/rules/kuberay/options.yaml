- rule: auth-options
  both: &ray256 {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {cluster.authOptions: {enableK8sTokenAuth: true}}
  good: {cluster.authOptions: {mode: token, enableK8sTokenAuth: true}}
  finds:
  - field: spec.authOptions.enableK8sTokenAuth
    message: Kubernetes token auth is on but the mode is not token, so KubeRay refuses the spec
    fix: 'set authOptions.mode: token'

- rule: kuberay-cluster-only-option
  kind: RayJob
  bad: {cluster.upgradeStrategy.type: Recreate}
  finds:
  - field: spec.rayClusterSpec.upgradeStrategy
    message: KubeRay supports the cluster's upgradeStrategy only on a RayCluster of its own, not under a RayJob
    fix: remove it
- rule: kuberay-cluster-only-option
  kind: RayService
  both: *ray256
  bad: {cluster.authOptions: {mode: token, enableK8sTokenAuth: true}}
  finds:
  - field: spec.rayClusterConfig.authOptions.enableK8sTokenAuth
    message: KubeRay supports Kubernetes token auth only on a RayCluster of its own, not under a RayService
    fix: remove it

- rule: kuberay-service-option
  kind: RayService
  bad: {head.headService.metadata.name: head}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.headService.metadata.name
    message: a RayService names its head Services itself, so KubeRay refuses a name here (KubeRay 1.8; this holds from 1.3 on)
    fix: remove the name
- rule: kuberay-service-option
  kind: RayService
  bad: {metadata.annotations: {ray.io/initializing-timeout: soon}, spec.upgradeStrategy.type: NewClusterWithIncrementalUpgrade}
  good: {metadata.annotations: {ray.io/initializing-timeout: 30m}}
  finds:
  - field: metadata.annotations[ray.io/initializing-timeout]
    message: 'KubeRay refuses this: annotation ray.io/initializing-timeout has invalid format: soon. Expected Go duration format (e.g., ''5m'', ''1h'') or positive integer seconds (KubeRay 1.8; this holds from 1.5 on)'
    fix: write a positive duration, such as 30m
  - field: spec.upgradeStrategy
    message: 'KubeRay refuses this: Ray Autoscaler is required for NewClusterWithIncrementalUpgrade'
    fix: change it as the message says; the operator would only say so after admission
- rule: kuberay-service-option
  kind: RayService
  bad: {metadata.annotations: {ray.io/initializing-timeout: "-5"}}
  finds:
  - field: metadata.annotations[ray.io/initializing-timeout]
    message: 'KubeRay refuses this: annotation ray.io/initializing-timeout must be a positive integer (seconds), got: -5 (KubeRay 1.8; this holds from 1.5 on)'
    fix: write a positive duration, such as 30m
- rule: kuberay-service-option
  kind: RayService
  both:
    cluster.enableInTreeAutoscaling: true
    spec.upgradeStrategy:
      type: NewClusterWithIncrementalUpgrade
      clusterUpgradeOptions: {gatewayClassName: istio, intervalSeconds: 10, maxSurgePercent: 20, stepSizePercent: 10}
  bad: {spec.upgradeStrategy.clusterUpgradeOptions.stepSizePercent: 50}
  finds:
  - field: spec.upgradeStrategy
    message: 'KubeRay refuses this: stepSizePercent must be less than or equal to maxSurgePercent (KubeRay 1.8; this holds from 1.7 on)'
    fix: change it as the message says; the operator would only say so after admission
