- rule: gcsft-redis-without-options
  bad: {headRay.env: [&address {name: RAY_REDIS_ADDRESS, value: "redis:6379"}]}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].env[0]
    message: RAY_REDIS_ADDRESS is set without gcsFaultToleranceOptions, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.3 on)
    fix: move the address to gcsFaultToleranceOptions.redisAddress

- rule: gcsft-conflict
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  bad: {head.rayStartParams.redis-password: $REDIS_PASSWORD}
  good: {cluster.gcsFaultToleranceOptions.redisPassword.valueFrom.secretKeyRef: {name: redis, key: password}}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-password
    message: redis-password belongs in gcsFaultToleranceOptions, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.3 on)
    fix: remove it, and use gcsFaultToleranceOptions.redisPassword
- rule: gcsft-conflict
  bad: {head.rayStartParams.redis-username: ray}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-username
    message: redis-username belongs in gcsFaultToleranceOptions, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.3 on)
    fix: remove it, and use gcsFaultToleranceOptions.redisUsername

- rule: gcsft-no-redis
  both: {metadata.annotations: {ray.io/ft-enabled: "true"}}
  good: {headRay.env: [*address]}
  finds:
  - field: metadata.annotations[ray.io/ft-enabled]
    message: fault tolerance is on but the head has no Redis address, so nothing survives its restart
    fix: replace the annotation with gcsFaultToleranceOptions.redisAddress

- rule: gcsft-shared-storage
  kind: RayService
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  bad: {cluster.gcsFaultToleranceOptions.externalStorageNamespace: model}
  finds:
  - field: spec.rayClusterConfig.gcsFaultToleranceOptions.externalStorageNamespace
    message: a fixed storage namespace makes the old and the new cluster share their state during an upgrade
    fix: remove it, so that each cluster gets its own
