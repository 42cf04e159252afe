#!/usr/bin/env bash
# Builds the action's source. It leaves the job's Go as it is: any Go from 1.21 on fetches the toolchain that go.mod
# asks for, into a cache of this build's own.
set -euo pipefail
# shellcheck source=hack/action/common.sh
source "$GITHUB_ACTION_PATH/hack/action/common.sh"

unset GOROOT GOOS GOARCH GOEXPERIMENT
export CGO_ENABLED=0 GOWORK=off GOFLAGS=-modcacherw
export GOCACHE=${GOCACHE:-$RUNNER_TEMP/raygate-go/build} GOMODCACHE=${GOMODCACHE:-$RUNNER_TEMP/raygate-go/modules}

for go in go "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
  # An older Go does not know the setting, and prints nothing.
  if [[ $(cd "$RUNNER_TEMP" && GOTOOLCHAIN=local "$go" env GOTOOLCHAIN 2>/dev/null) == local ]]; then
    GOTOOLCHAIN=auto "$go" -C "$GITHUB_ACTION_PATH" build -buildvcs=false -ldflags '-s -w' -o "$folder/$program" ./cmd/webhook
    exit
  fi
done
fail "Building raygate takes Go 1.21 or later. Use the action at a release's tag, set its binary input, or install Go."
