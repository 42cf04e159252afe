- rule: volume-hides-ray
  both: {headPod.volumes: [{name: code, configMap: {name: code}}]}
  bad: {headRay.volumeMounts: [{name: code, mountPath: /home/ray}]}
  good: {headRay.volumeMounts: [{name: code, mountPath: /home/ray/code}]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].volumeMounts[0].mountPath
    message: the mount at "/home/ray" hides /home/ray/anaconda3, where this image has Ray, so `ray` is not found
    fix: mount it at a folder of its own, such as /home/ray/work
- rule: volume-hides-ray
  both: {headPod.volumes: [{name: home, persistentVolumeClaim: {claimName: home}}], headRay.volumeMounts: [{name: home, mountPath: /home}]}
  good: {headPod.initContainers: [{name: copy, image: "rayproject/ray:2.54.0", command: [cp, -an, /home/., /seed], volumeMounts: [{name: home, mountPath: /seed}]}]}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].volumeMounts[0].mountPath
    message: the mount at "/home" hides /home/ray/anaconda3, where this image has Ray, so `ray` is not found
    fix: mount it at a folder of its own, such as /home/ray/work
