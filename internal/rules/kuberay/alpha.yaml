- rule: kuberay-cluster-option
  both: {cluster.tlsOptions.enabled: true}
  bad: {workerRay.env: [{name: RAY_USE_TLS, value: "1"}]}
  finds:
  - field: spec.tlsOptions
    message: group "workers" sets RAY_USE_TLS beside tlsOptions, so KubeRay refuses the spec
    fix: remove the variable, which KubeRay sets
- rule: kuberay-cluster-option
  bad: {cluster.networkPolicy.workerGroups: [{groupName: other}], cluster.historyServerOptions.collectorOptions: {}}
  good: {cluster.networkPolicy.workerGroups: [{groupName: workers}]}
  finds:
  - field: spec.networkPolicy
    message: the entry for "other" names no worker group, so KubeRay refuses the spec
    fix: use a groupName from workerGroupSpecs
  - field: spec.historyServerOptions
    message: the collector's env gives STORAGE_BACKEND no plain value, so KubeRay refuses the spec
    fix: set it to gcs, s3, azureblob or aliyunoss
