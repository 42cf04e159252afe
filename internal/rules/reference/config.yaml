- rule: missing-config
  context: &context
  - {apiVersion: v1, kind: Secret, metadata: {name: hub-token, namespace: ml}, stringData: {token: example}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: scripts, namespace: ml}, data: {train.py: pass}}
  bad: {workerRay.envFrom: [{secretRef: {name: hub-tokn}}]}
  good: {workerRay.envFrom: [{secretRef: {name: hub-token}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].envFrom[0].secretRef.name
    message: namespace "ml" has no Secret "hub-tokn", so the container never starts
    fix: did you mean "hub-token"?
- rule: missing-config
  context: *context
  both: {workerRay.env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: hub-token, key: api-token}}}]}
  good: {"workerRay.env[0].valueFrom.secretKeyRef.optional": true}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0].valueFrom.secretKeyRef.key
    message: Secret "hub-token" has no key "api-token", so the container never starts
    fix: add the key, or correct its name
- rule: missing-config
  context: *context
  both: {headPod.volumes: [{name: code, configMap: {name: scripts, items: [{key: main.py, path: main.py}]}}]}
  bad: {headRay.volumeMounts: [{name: code, mountPath: /code}]}
  finds:
  - field: spec.headGroupSpec.template.spec.volumes[0].configMap.items[0].key
    message: ConfigMap "scripts" has no key "main.py", so the container never starts
    fix: add the key, or correct its name
