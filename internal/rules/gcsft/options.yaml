- rule: gcsft-options
  bad: {cluster.gcsFaultToleranceOptions.backend: redis}
  good: {cluster.gcsFaultToleranceOptions: {backend: redis, redisAddress: "redis:6379"}}
  finds:
  - field: spec.gcsFaultToleranceOptions
    message: the backend is redis, and there is no redisAddress, so KubeRay refuses the spec
    fix: set redisAddress
