# Targets are grouped by subject under make/.

# One set of build flags for everything, so that builds and tests share the build cache.
export CGO_ENABLED ?= 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X raygate.io/raygate/internal/cli.version=$(VERSION)

.PHONY: build
build:
	go build -ldflags '$(LDFLAGS)' -o bin/raygate ./cmd/webhook

include make/*.mk
