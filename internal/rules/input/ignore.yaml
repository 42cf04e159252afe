- rule: ignore-unknown-rule
  bad: {metadata.annotations: {raygate.io/ignore: replica-clamped}}
  good: {metadata.annotations: {raygate.io/ignore: replicas-clamped}}
  finds:
  - field: metadata.annotations[raygate.io/ignore]
    message: '"replica-clamped" is not the id of a rule, so it silences nothing'
    fix: did you mean "replicas-clamped"?
- rule: ignore-unknown-rule
  policy:
    custom:
    - {id: has-name, expression: "object.metadata.name != ''", message: the name is empty}
  bad: {metadata.annotations: {raygate.io/ignore: has-name replicas-clamped}}
  good: {metadata.annotations: {raygate.io/ignore: "has-name, replicas-clamped,"}}
  finds:
  - field: metadata.annotations[raygate.io/ignore]
    message: '"has-name replicas-clamped" is not the id of a rule, so it silences nothing'
    fix: separate the ids with commas
