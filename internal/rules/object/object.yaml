- rule: name-too-long
  kind: RayJob
  bad: {metadata.name: nightly-retraining-of-the-ranking-model-region-a1}
  good: {metadata.name: nightly-ranking-a1}
  finds:
  - field: metadata.name
    message: '"nightly-retraining-of-the-ranking-model-region-a1" makes a name of 49 characters, and KubeRay refuses a RayJob with more than 47 (KubeRay 1.8; this holds from 1.4 on)'
    fix: shorten it by 2
- rule: name-too-long
  kind: RayJob
  both: {metadata.name: null}
  bad: {metadata.generateName: nightly-retraining-of-the-ranking-model-eu-}
  good: {metadata.generateName: nightly-retraining-of-the-ranking-model-e-}
  finds:
  - field: metadata.generateName
    message: '"nightly-retraining-of-the-ranking-model-eu-" makes a name of 48 characters, and KubeRay refuses a RayJob with more than 47 (KubeRay 1.8; this holds from 1.4 on)'
    fix: shorten it by 1
- rule: name-too-long
  kind: RayCronJob
  bad: {metadata.name: nightly-retraining-of-ranking-model-a}
  good: {metadata.name: nightly-retraining-of-ranking-models}
  finds:
  - field: metadata.name
    message: '"nightly-retraining-of-ranking-model-a" makes a name of 37 characters, and KubeRay refuses a RayCronJob with more than 36 (KubeRay 1.8; this holds from 1.7 on)'
    fix: shorten it by 1
- rule: name-too-long
  bad: {metadata.name: nightly-retraining-of-the-ranking-model-in-region-eu-a1}
  finds:
  - field: metadata.name
    message: '"nightly-retraining-of-the-ranking-model-in-region-eu-a1" makes a name of 55 characters, and KubeRay refuses a RayCluster with more than 53 (KubeRay 1.8; this holds from 1.4 on)'
    fix: shorten it by 2
- rule: name-too-long
  kind: RayJob
  policy: {kuberay: {version: "1.3"}}
  bad: {metadata.name: nightly-retraining-of-the-ranking-model-eu-west}
  good: {metadata.name: nightly-retraining-of-the-ranking-model-europe}
  finds:
  - field: metadata.name
    message: '"nightly-retraining-of-the-ranking-model-eu-west" makes a name of 47 characters, and what KubeRay makes from a RayJob with more than 46 is refused (KubeRay 1.3; this holds before 1.4)'
    fix: shorten it by 1

- rule: name-invalid
  bad: {metadata.name: llama3.1-train}
  good: {metadata.name: llama3-1-train}
  finds:
  - field: metadata.name
    message: '"llama3.1-train" does not make a valid Service name, so KubeRay refuses it'
    fix: start with a letter, end with a letter or digit, and use only lower-case letters, digits and '-'
- rule: name-invalid
  kind: RayCronJob
  bad: {metadata.name: 3d-render}
  finds:
  - field: metadata.name
    message: '"3d-render" does not make a valid Service name, so KubeRay refuses it (KubeRay 1.8; this holds from 1.4 on)'
    fix: start with a letter, end with a letter or digit, and use only lower-case letters, digits and '-'
- rule: name-invalid
  bad: {metadata.name: 3d-render}
  finds:
  - field: metadata.name
    message: '"3d-render" does not make a valid Service name, so KubeRay refuses it (KubeRay 1.8; this holds from 1.4 on)'
    fix: start with a letter, end with a letter or digit, and use only lower-case letters, digits and '-'

- rule: spec-missing
  bad: {spec: null}
  finds:
  - field: spec
    message: the RayCluster has no spec, so KubeRay has nothing to run
    fix: add a spec
- rule: spec-missing
  kind: RayJob
  bad: {spec: null}
  finds:
  - field: spec
    message: the RayJob has no spec, so KubeRay has nothing to run
    fix: add a spec

- rule: api-deprecated-version
  bad: {apiVersion: ray.io/v1alpha1}
  good: {apiVersion: ray.io/v1}
  finds:
  - field: apiVersion
    message: ray.io/v1alpha1 is deprecated, and KubeRay 1.9 stops serving it
    fix: use ray.io/v1
