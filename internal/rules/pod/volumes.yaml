- rule: pod-volume-invalid
  bad: {workerPod.volumes: [{name: code, configMap: {name: code, defaultMode: 755}}]}
  good: {workerPod.volumes: [{name: code, configMap: {name: code, defaultMode: 0755}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].configMap.defaultMode
    message: the file mode is outside 0 to 0777, so the API server will refuse the pod
    fix: write an octal mode with its leading zero, such as 0755; 755 is read as decimal
- rule: pod-volume-invalid
  bad: {workerPod.volumes: [{name: code, emptyDir: {}, configMap: {name: code}}]}
  good: {workerPod.volumes: [{name: code}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0]
    message: volume "code" has more than one source, so the API server will refuse the pod
    fix: keep one, or start another volume with `- name:`
