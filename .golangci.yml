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
        # docs/architecture.md shows the layers. A package imports only from those below its own.
        engine:
          files: ["**/pkg/**", "**/internal/rules/**", "**/internal/verdict/**", "**/internal/state/**", "**/internal/check/**", "**/internal/facts/**", "**/internal/podspec/**", "**/internal/scheduling/**", "**/internal/platform/**", "**/internal/fieldcheck/**", "**/internal/fieldpath/**", "**/internal/embedded/**", "**/internal/rayschema/**", "!$test"]
          deny:
            - {pkg: os, desc: "the engine touches no disk"}
            - {pkg: net/http, desc: "the engine touches no network"}
            - {pkg: k8s.io/client-go, desc: "the engine touches no network"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "the engine touches no network"}
            - {pkg: k8s.io/apiserver/pkg/util/feature, desc: "the engine changes no global state"}
            - {pkg: raygate.io/raygate/internal/audit, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/catalog, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/cli, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/images, desc: "the engine calls no registry"}
            - {pkg: raygate.io/raygate/internal/kube$, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/lint, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/manifest, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/report, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/schema, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/server, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/why, desc: "front ends and adapters import the engine, never the reverse"}
            - {pkg: raygate.io/raygate/internal/watch, desc: "front ends and adapters import the engine, never the reverse"}
        families:
          files: ["**/internal/rules/*/*.go"]
          deny:
            - {pkg: raygate.io/raygate/internal/rules, desc: "a family never imports another; what two need goes into facts or check"}
            - {pkg: raygate.io/raygate/internal/verdict, desc: "rules report raw findings"}
            - {pkg: raygate.io/raygate/pkg/engine, desc: "rules report raw findings"}
            - {pkg: raygate.io/raygate/pkg/validate, desc: "rules report raw findings"}
            - {pkg: raygate.io/raygate/pkg/inventory, desc: "rules read the snapshot that facts gives them"}
        below-the-rules:
          files: ["**/internal/verdict/**", "**/internal/check/**", "**/internal/facts/**", "**/internal/podspec/**", "**/internal/scheduling/**", "**/internal/fieldcheck/**", "**/internal/fieldpath/**", "**/internal/embedded/**", "**/internal/rayschema/**", "!$test"]
          deny:
            - {pkg: raygate.io/raygate/internal/rules, desc: "rules sit above what they stand on"}
            - {pkg: raygate.io/raygate/pkg/engine, desc: "rules sit above what they stand on"}
            - {pkg: raygate.io/raygate/pkg/validate, desc: "rules sit above what they stand on"}
        model:
          files: ["**/pkg/**", "**/internal/state/**", "!**/pkg/engine/**", "!**/pkg/validate/**", "!$test"]
          deny:
            - {pkg: raygate.io/raygate/pkg/engine, desc: "rules sit above the model"}
            - {pkg: raygate.io/raygate/pkg/validate, desc: "rules sit above the model"}
            - {pkg: raygate.io/raygate/internal/rules, desc: "rules sit above the model"}
            - {pkg: raygate.io/raygate/internal/verdict, desc: "rules sit above the model"}
            - {pkg: raygate.io/raygate/internal/check, desc: "rules sit above the model"}
            - {pkg: raygate.io/raygate/internal/facts, desc: "rules sit above the model"}
  exclusions:
    presets: [std-error-handling]
    rules:
      # staticcheck knows the options of encoding/json, and not this one of its successor.
      - {linters: [staticcheck], text: 'SA5008: .*"?embed'}
formatters:
  enable: [gofmt]
