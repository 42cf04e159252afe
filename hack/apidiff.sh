#!/usr/bin/env bash
# Fails if an exported Go name of a released commit has gone, or has changed so that its users would break.
# It needs that commit in the checkout's history.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly module=raygate.io/raygate
apidiff=$(hack/tool.sh apidiff)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$apidiff" -m -w "$work/current" "$module" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
for folder in test/released/*/; do
  commit=$(basename "$folder")
  mkdir "$work/$commit"
  git archive "$commit" go.mod go.sum pkg internal schemas | tar -x -C "$work/$commit"
  (cd "$work/$commit" && "$apidiff" -m -w "$work/released" "$module") 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
  breaks=$("$apidiff" -m -incompatible "$work/released" "$work/current" 2>"$work/log") || { cat "$work/log" >&2; exit 1; }
  if [[ -n $breaks ]]; then
    printf 'Incompatible with the release %s:\n%s\n' "$commit" "$breaks" >&2
    exit 1
  fi
  echo "The Go API is compatible with the release $commit."
done
