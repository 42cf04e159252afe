#!/usr/bin/env bash
# Runs every fuzz target in turn, each for the given time, such as 2m.
set -euo pipefail

readonly time=${1:?usage: hack/fuzz.sh TIME}

grep -rE --include='*_test.go' '^func Fuzz' pkg internal | while IFS=: read -r file declaration; do
  target=${declaration#func }
  go test -run '^$' -fuzz "^${target%%(*}\$" -fuzztime "$time" -fuzzminimizetime 1x "./$(dirname "$file")" </dev/null
done
