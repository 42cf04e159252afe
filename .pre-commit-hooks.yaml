# pre-commit names every changed file outright, hence --skip-unrelated. With require_serial they reach one
# process, so that a changed queue counts for a changed job.
- id: raygate
  name: raygate
  description: Check KubeRay manifests with a raygate that pre-commit builds.
  language: golang
  # `go install` names the program after its folder, cmd/webhook.
  entry: webhook validate --skip-unrelated
  files: (?i)\.(ya?ml|json|tpl|tftpl|j2|template|tmpl|gotmpl|jinja2?)$
  require_serial: true

- id: raygate-system
  name: raygate
  description: Check KubeRay manifests with the raygate on the PATH.
  language: system
  entry: raygate validate --skip-unrelated
  files: (?i)\.(ya?ml|json|tpl|tftpl|j2|template|tmpl|gotmpl|jinja2?)$
  require_serial: true
