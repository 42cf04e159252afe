#!/usr/bin/env bash
# Runs raygate validate with the action's inputs.
set -euo pipefail
# shellcheck source=hack/action/common.sh
source "$GITHUB_ACTION_PATH/hack/action/common.sh"

flags=(--format=github)
paths=()

# pass FLAG TEXT passes the flag once for each line of the text that is not empty.
pass() {
  local line
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then flags+=("--$1=$line"); fi
  done <<<"$2"
}

# add PATH adds the path as it is if it exists or is no glob, and else what it matches.
add() {
  if [[ -e $1 || $1 != *[*?[]* ]]; then
    paths+=("$1")
    return
  fi
  if [[ $1 == *'**'* ]] && ! shopt -s globstar 2>/dev/null; then
    fail "** in $1 takes bash 4 or later; name the folder, which is checked with all below it"
  fi
  shopt -s nullglob
  local IFS='' before=${#paths[@]}
  # shellcheck disable=SC2206 # With IFS empty, the word is only matched against files.
  paths+=($1)
  ((${#paths[@]} > before)) || fail "no file matches $1"
  RAYGATE_SKIP_UNRELATED=${RAYGATE_SKIP_UNRELATED:-true}
}

while read -r path; do
  path=${path%$'\r'}
  if [[ -n $path ]]; then add "$path"; fi
done <<<"$RAYGATE_PATHS"
if [[ -n $RAYGATE_STDIN ]]; then
  [[ -f $RAYGATE_STDIN ]] || fail "stdin names $RAYGATE_STDIN, which is no file"
  paths+=(-)
fi
((${#paths[@]})) || fail "paths is empty"

# A switch that is off is left out, so that a binary from before that flag still runs.
pass exclude "$RAYGATE_EXCLUDE"
pass skip-unrelated "$RAYGATE_SKIP_UNRELATED"
pass render "${RAYGATE_RENDER#false}"
pass var "$RAYGATE_VARS"
pass env-file "$RAYGATE_ENV_FILE"
pass stdin-filename "$RAYGATE_STDIN_FILENAME"
pass policy "$RAYGATE_POLICY"
pass baseline "$RAYGATE_BASELINE"
pass queue "$RAYGATE_QUEUE"
pass kuberay "$RAYGATE_KUBERAY"
pass kueue "$RAYGATE_KUEUE"
pass fail-on "$RAYGATE_FAIL_ON"
pass fail-on-unchecked "${RAYGATE_FAIL_ON_UNCHECKED#false}"
pass no-mutate "$RAYGATE_NO_MUTATE"
pass sarif "$RAYGATE_SARIF"

exec "${RAYGATE_BINARY:-$folder/$program}" validate "${flags[@]}" -- "${paths[@]}" <"${RAYGATE_STDIN:-/dev/null}"
