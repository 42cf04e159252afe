version: "2"
run:
  build-tags: [e2e, ray]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, testifylint, unconvert, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        # The engine is pure, which is what lets both front ends share it.
        engine:
          files: ["**/pkg/**", "!$test"]
          deny:
            - {pkg: os, desc: pkg/ touches no disk}
            - {pkg: net/http, desc: pkg/ touches no network}
            - {pkg: k8s.io/client-go, desc: rules read the inventory}
            - {pkg: sigs.k8s.io/controller-runtime, desc: it belongs to the server}
            - {pkg: raygate.io/raygate/internal/cli, desc: "front ends import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/server, desc: "front ends import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/manifest, desc: "front ends import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/report, desc: "front ends import the engine, never the reverse"}
        model:
          files: ["**/pkg/**", "!**/pkg/engine/**", "!**/pkg/validate/**", "!$test"]
          deny:
            - {pkg: raygate.io/raygate/pkg/engine, desc: only front ends import the engine}
            - {pkg: raygate.io/raygate/pkg/validate, desc: rules sit above the model}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
