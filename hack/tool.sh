#!/usr/bin/env bash
# Prints the path of a program that the tests need, installing it first if necessary.
#
#   hack/tool.sh kube-apiserver|kube-scheduler|kube-controller-manager|etcd|kubectl
#   hack/tool.sh helm|kustomize|golangci-lint|actionlint|apidiff|docker-registry|promtool|ray-VERSION|kuberay-VERSION|kueue-VERSION
#
# The control plane comes from KUBEBUILDER_ASSETS, else from conda-forge where micromamba exists,
# else from setup-envtest. For a Ray release, the path is that of a Python that has it, from conda-forge,
# else from pip. The others come from conda-forge if it has them, else from `go install`.
# A release of KubeRay's operator or Kueue's manager is built from its own module.
# The registry and promtool come from Debian's packages, unpacked without installing them.
# Everything is kept under RAYGATE_TOOLS, by default in the user's cache folder.
set -euo pipefail

readonly name=${1:?usage: hack/tool.sh NAME}
readonly root=${RAYGATE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/raygate}
readonly kubernetes=1.34.3
program=$name module='' source='' debian=''

case $name in
  kube-apiserver | etcd | kubectl | kube-scheduler | kube-controller-manager)
    if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
      [[ -x $KUBEBUILDER_ASSETS/$name ]] || { echo "no $name in KUBEBUILDER_ASSETS ($KUBEBUILDER_ASSETS)" >&2; exit 1; }
      echo "$KUBEBUILDER_ASSETS/$name"
      exit
    fi
    dir=kubernetes-$kubernetes
    packages=("kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd)
    ;;
  helm) dir=helm-4.2.0 packages=(kubernetes-helm=4.2.0) module=helm.sh/helm/v4/cmd/helm@v4.2.0 ;;
  kustomize) dir=kustomize-5.8.1 packages=(kustomize=5.8.1) module=sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 ;;
  actionlint) dir=actionlint-1.7.12 packages=(actionlint=1.7.12) module=github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
  golangci-lint)
    dir=golangci-lint-2.12.2 packages=(golangci-lint=2.12.2)
    module=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
    ;;
  apidiff) dir=apidiff-20260410 packages=() module=golang.org/x/exp/cmd/apidiff@v0.0.0-20260410095643-746e56fc9e2f ;;
  docker-registry) dir=$name packages=() debian=$name ;;
  # conda-forge's Prometheus has no promtool, and `go install` refuses its module. Later Debians give it a package of its own.
  promtool) dir=$name packages=() debian=$(apt-cache show promtool 2>/dev/null | grep -q '^Filename:' && echo promtool || echo prometheus) ;;
  # Serve LLM's models import Ray Data.
  ray-*) dir=$name-data program=python packages=("ray-default=${name#ray-}" python=3.11 fastapi uvicorn pyarrow pandas jinja2) ;;
  kuberay-*) dir=$name program=manager packages=() source=github.com/ray-project/kuberay/ray-operator@v${name#kuberay-} main=. ;;
  kueue-*) dir=$name program=manager packages=() source=sigs.k8s.io/kueue@v${name#kueue-} main=./cmd/kueue ;;
  *) echo "unknown tool: $name" >&2; exit 2 ;;
esac
readonly prefix=$root/$dir

install() {
  rm -rf "$prefix"
  if ((${#packages[@]})) && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
  elif [[ -n $debian ]]; then
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get download "$debian" && dpkg-deb -x ./*.deb . && ln -s usr/bin bin)
  elif [[ -n $module ]]; then
    GOBIN=$prefix/bin go install "$module"
  elif [[ -n $source ]]; then
    # `go install` refuses the older modules for their replace directives. Without optimisation the build is quicker.
    go -C "$root" mod download "$source"
    CGO_ENABLED=0 go -C "$(go env GOMODCACHE)/$source" build -gcflags 'all=-N -l' -ldflags '-s -w' -o "$prefix/bin/$program" "$main"
  elif [[ $program == python ]]; then
    python3.11 -m venv "$prefix"
    "$prefix/bin/pip" install --quiet "ray[serve,data]==${name#ray-}" jinja2
  else
    local assets
    assets=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use "${kubernetes%.*}.x" --bin-dir "$prefix" -p path)
    ln -s "$assets" "$prefix/bin"
  fi
  touch "$prefix/.installed"
}

if [[ ! -e $prefix/.installed ]]; then
  mkdir -p "$root"
  # Test packages run in parallel, and may all ask for the same tool.
  exec 9>"$prefix.lock"
  if command -v flock >/dev/null; then flock 9; fi
  [[ -e $prefix/.installed ]] || install >&2
fi
[[ -x $prefix/bin/$program ]] || { echo "$program is not among what was installed in $prefix; install micromamba, and remove that folder" >&2; exit 1; }
echo "$prefix/bin/$program"
