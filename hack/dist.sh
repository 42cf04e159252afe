#!/usr/bin/env bash
# Builds release archives; `make dist` calls it.
#
#   VERSION=v1 LDFLAGS=... BUILD_FLAGS=... hack/dist.sh FOLDER OS/ARCH...
set -euo pipefail

mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
read -ra flags <<<"$BUILD_FLAGS -buildvcs=false"

archives=()
for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=raygate_${VERSION}_${os}_$arch
  mkdir "$stage/$name"
  cp LICENSE docs/cli.md "$stage/$name"
  GOOS=$os GOARCH=$arch go build "${flags[@]}" -ldflags "$LDFLAGS" -o "$stage/$name/raygate$(GOOS=$os go env GOEXE)" ./cmd/webhook
  if [[ $os == windows ]]; then
    archive=$name.zip
    # Git writes zip files too, which spares a dependency on zip.
    git -C "$stage" init --quiet
    git -C "$stage" -c core.autocrlf=false add --force "$name"
    git -C "$stage" -c core.autocrlf=false archive --output "$out/$archive" "$(git -C "$stage" write-tree)" "$name"
  else
    archive=$name.tar.gz
    tar -C "$stage" -czf "$out/$archive" "$name"
  fi
  archives+=("$archive")
  echo "$out/$archive"
done

cd "$out"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}" >checksums.txt
else
  shasum -a 256 "${archives[@]}" >checksums.txt
fi
