- rule: gcsft-redis-address
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: redis}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisAddress
    message: the Redis address has no port, so the head exits as it starts
    fix: write it as HOST:PORT, or as rediss://HOST:PORT for TLS
- rule: gcsft-redis-address
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: "redis://redis:6379/0"}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "redis://redis:6379,replica:6379"}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisAddress
    message: the Redis address does not end in a port number, so the head exits as it starts
    fix: write it as HOST:PORT, or as rediss://HOST:PORT for TLS, without a database or a path
- rule: gcsft-redis-address
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: "tls://redis:6379"}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: "rediss://[fd00::1]:6379"}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisAddress
    message: the Redis address has a scheme other than redis and rediss, so the head exits as it starts
    fix: write it as HOST:PORT, or as rediss://HOST:PORT for TLS
- rule: gcsft-redis-address
  bad: {cluster.gcsFaultToleranceOptions.redisAddress: "redis://:secret@redis:6379"}
  good: {cluster.gcsFaultToleranceOptions.redisAddress: $(REDIS_URL)}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisAddress
    message: the Redis address holds a user or a password, which Ray takes for a part of the host's name, so the head exits as it starts
    fix: move them to gcsFaultToleranceOptions.redisUsername and redisPassword
- rule: gcsft-redis-address
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "localhost:6380"}
  good: {"headPod.containers[1]": {name: redis, image: "redis:7"}}
  finds:
  - severity: warning
    field: spec.gcsFaultToleranceOptions.redisAddress
    message: the Redis address is the head's own loopback, where no Redis runs, so the head never starts
    fix: name the Service of your Redis
- rule: gcsft-redis-address
  both: {metadata.annotations: &enabled {ray.io/ft-enabled: "true"}}
  bad: {headRay.env: [{name: RAY_REDIS_ADDRESS, value: redis}]}
  good: {headRay.env: [&address {name: RAY_REDIS_ADDRESS, value: "redis:6379"}]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].env[0]
    message: the Redis address has no port, so the head exits as it starts
    fix: write it as HOST:PORT, or as rediss://HOST:PORT for TLS

- rule: gcsft-redis-password
  both:
    metadata.annotations: *enabled
    headRay.env: [*address, &password {name: REDIS_PASSWORD, valueFrom: &secret {secretKeyRef: {name: redis, key: password}}}]
  good: {head.rayStartParams.redis-password: $REDIS_PASSWORD}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].env[1]
    message: Ray does not read REDIS_PASSWORD and rayStartParams has no redis-password, so the head connects to Redis without a password
    fix: replace the annotation with gcsFaultToleranceOptions, and give it redisPassword
- rule: gcsft-redis-password
  both: {metadata.annotations: *enabled, head.rayStartParams.redis-password: $REDIS_PASSWORD, headRay.env: [*address]}
  bad: {headRay.envFrom: [{secretRef: {name: redis}}]}
  good: {"headRay.env[1]": *password}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-password
    message: env has no REDIS_PASSWORD, so KubeRay sets it to this option's own text, over any envFrom, and Ray sends that as the password
    fix: replace the annotation with gcsFaultToleranceOptions, and give it redisPassword
- rule: gcsft-redis-password
  both: {metadata.annotations: *enabled, headRay.env: [*address, {name: PASS, valueFrom: *secret}]}
  bad: {head.rayStartParams.redis-password: $PASS}
  good: {head.rayStartParams.redis-password: $(PASS)}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-password
    message: the Job that cleans up Redis gets this option's text unexpanded as its password, so the cluster's keys stay in Redis
    fix: replace the annotation with gcsFaultToleranceOptions, and give it redisPassword
- rule: gcsft-redis-password
  both: {metadata.annotations: *enabled, headRay.env: [*address, {name: REDIS_PASSWORD, value: one}]}
  bad: {head.rayStartParams.redis-password: two}
  good: {head.rayStartParams.redis-password: one}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-password
    message: Ray uses this password and the Job that cleans up Redis uses another, from REDIS_PASSWORD, so one of them is refused
    fix: replace the annotation with gcsFaultToleranceOptions, and give it redisPassword
- rule: gcsft-redis-password
  both: {cluster.gcsFaultToleranceOptions: &options {redisAddress: "redis:6379", redisPassword: {valueFrom: *secret}}}
  bad: {cluster.gcsFaultToleranceOptions.redisPassword.value: one}
  finds:
  - severity: error
    field: spec.gcsFaultToleranceOptions.redisPassword
    message: redisPassword has both value and valueFrom, so the head's pod is refused
    fix: keep one
- rule: gcsft-redis-password
  both: {cluster.gcsFaultToleranceOptions: *options}
  bad: {cluster.gcsFaultToleranceOptions.redisPassword: {value: two words}}
  finds:
  - field: spec.gcsFaultToleranceOptions.redisPassword.value
    message: KubeRay passes redisPassword to bash without quotes, which splits it at its white space, so `ray start` exits
    fix: use one without white space
- rule: gcsft-redis-password
  both: {cluster.gcsFaultToleranceOptions: *options}
  bad: {headRay.command: [bash, -c, ray start --head --block]}
  good: {headRay.command: [bash, -c, 'ray start --head --block --redis-password="$REDIS_PASSWORD"']}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: the command starts Ray by itself without --redis-password, so redisPassword has no effect
    fix: add the option, or run eval "$KUBERAY_GEN_RAY_START_CMD"
- rule: gcsft-redis-password
  both: {cluster.gcsFaultToleranceOptions: *options, head.template.metadata.annotations: {ray.io/overwrite-container-cmd: "true"}}
  bad: {headRay.command: [bash, -c, $KUBERAY_GEN_RAY_START_CMD]}
  good: {headRay.command: [bash, -c, 'eval "$KUBERAY_GEN_RAY_START_CMD"']}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: the command runs KubeRay's line without eval, so Ray gets a variable's name in the place of redisPassword
    fix: run eval "$KUBERAY_GEN_RAY_START_CMD"

- rule: gcsft-worker-timeout
  both: {cluster.gcsFaultToleranceOptions.redisAddress: "redis:6379"}
  bad: {workerRay.env: [{name: RAY_gcs_rpc_server_reconnect_timeout_s, value: "30"}]}
  good: {workerRay.env: [{name: RAY_gcs_rpc_server_reconnect_timeout_s, value: "300"}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: group "workers" waits no longer for the GCS than the head does, so its workers exit before a failed head is back
    fix: raise RAY_gcs_rpc_server_reconnect_timeout_s above the head's, which is 60 by default
