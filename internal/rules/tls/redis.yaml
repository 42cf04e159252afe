- rule: tls-redis
  both: {headRay.env: [{name: RAY_REDIS_CA_CERT, value: /etc/ssl/certs/ca-certificates.crt}]}
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "rediss://redis:6379"}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisAddress
    message: the head has settings for TLS to Redis, but the address does not start with rediss://, so it connects without TLS
    fix: write the address as rediss://HOST:PORT
- rule: tls-redis
  setting: &secured
    cluster.gcsFaultToleranceOptions.redisAddress: rediss://redis:6379
    headRay.volumeMounts: [{name: redis, mountPath: /etc/redis}]
    headPod.volumes: [{name: redis, secret: {secretName: redis}}]
    headRay.env: [{name: RAY_REDIS_CLIENT_CERT, value: /etc/redis/tls.crt}, {name: RAY_REDIS_CLIENT_KEY, value: /etc/redis/tls.key}]
  bad: {"headRay.env[1]": null}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].env
    message: the head has only one of RAY_REDIS_CLIENT_CERT and RAY_REDIS_CLIENT_KEY, so the GCS exits as it connects to Redis
    fix: set both, or neither
- rule: tls-redis
  setting: *secured
  bad: {headRay.volumeMounts: null}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].volumeMounts
    message: the file that RAY_REDIS_CLIENT_CERT names is on no mounted volume, so the head cannot open it and exits
    fix: mount the volume that holds it in this container too
