#!/usr/bin/env bash
# Installs the release that the action's ref or its version input names. Where there is none, it sets the output
# build-key, under which a build of the action's source is cached.
set -euo pipefail
# shellcheck source=hack/action/common.sh
source "$GITHUB_ACTION_PATH/hack/action/common.sh"

# An action that is used by its path lies in the job's own repository.
readonly repository=$GITHUB_SERVER_URL/${RAYGATE_REPOSITORY:-$GITHUB_REPOSITORY}
readonly release_form='^v[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+)?$'

# release_of REF prints the release tag of the commit that a hash, or a moving tag such as v1, stands for.
release_of() {
  if [[ $1 =~ $release_form ]]; then
    echo "$1"
  elif [[ -n $1 ]]; then
    GIT_TERMINAL_PROMPT=0 git -C "$RUNNER_TEMP" ls-remote --tags "$repository" 2>/dev/null | awk -v ref="$1" -v form="$release_form" '
      # An annotated tag is listed twice, the second time with its commit.
      { sub(/^refs\/tags\//, "", $2); sub(/\^[{][}]$/, "", $2); commits[$2] = $1 }
      END {
        wanted = ref in commits ? commits[ref] : ref
        for (tag in commits) if (commits[tag] "" == wanted "" && tag ~ form) print tag
      }' | LC_ALL=C sort | sed -n 1p || true
  fi
}

fetch() {
  curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 \
    --output "$stage/$1" "$repository/releases/download/$version/$1"
}

build_instead() {
  if [[ -n $RAYGATE_VERSION ]]; then fail "$1"; fi
  echo "$1, so the action's source is built, or an earlier build of it is used."
  local key
  cd "$GITHUB_ACTION_PATH"
  find go.mod go.sum cmd internal pkg hack/action -type f | LC_ALL=C sort >"$stage/sources"
  key=$(tr '\n' '\0' <"$stage/sources" | xargs -0 cat "$stage/sources" | sha256)
  echo "build-key=raygate-$RUNNER_OS-$RUNNER_ARCH-$key" >>"$GITHUB_OUTPUT"
  exit
}

rm -rf "$folder"
mkdir -p "$folder"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

if [[ -n $RAYGATE_VERSION ]]; then
  version=v${RAYGATE_VERSION#v}
  [[ $version =~ $release_form ]] || fail "version must be a release such as v1.2.3, not $RAYGATE_VERSION"
else
  version=$(release_of "$RAYGATE_REF")
  [[ -n $version ]] || build_instead "The action's ref is no release"
fi

case $RUNNER_OS in
  macOS) os=darwin extension=tar.gz ;;
  Windows) os=windows extension=zip ;;
  *) os=linux extension=tar.gz ;;
esac
case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) arch=$RUNNER_ARCH ;;
esac
readonly name=raygate_${version}_${os}_$arch
readonly archive=$name.$extension

fetch checksums.txt || build_instead "Release $version cannot be downloaded"
wanted=$(awk -v file="$archive" '$2 == file { print $1 }' "$stage/checksums.txt")
[[ -n $wanted ]] || build_instead "Release $version has no archive for $os/$arch"
fetch "$archive" || build_instead "$archive cannot be downloaded"
# A build would hide that the release is damaged.
[[ $(sha256 <"$stage/$archive") == "$wanted" ]] || fail "$archive does not match its checksum, so it is not run"

cd "$stage"
if [[ $extension == zip ]]; then unzip -q "$archive" "$name/$program"; else tar -xzf "$archive" "$name/$program"; fi
mv "$name/$program" "$folder/$program"
echo "Installed raygate $version."
