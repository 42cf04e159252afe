# shellcheck shell=bash disable=SC2034
# What the steps of action.yml share. They keep to bash 3.2, which macOS has.

folder=$RUNNER_TEMP/raygate-action
program=raygate
if [[ ${RUNNER_OS:-} == Windows ]]; then program=raygate.exe; fi

# tell LEVEL TEXT prints a workflow command, in which the text cannot start another.
tell() {
  local text=${2//%/%25}
  echo "::$1 title=raygate::${text//[[:cntrl:]]/ }"
}

fail() {
  tell error "$1"
  exit 2
}

# sha256 prints the checksum of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}
