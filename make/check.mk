.PHONY: test test-ray race lint generate verify apidiff fuzz bench

test:
	go test -timeout 30m ./...

test-ray:
	go test -tags ray -count 1 -timeout 30m ./test/ray
	go test -tags ray -count 1 -timeout 30m -run RealRay ./test/images

# internal/fix starts no goroutine, and its large files take minutes under the detector.
race:
	CGO_ENABLED=1 go test -race -timeout 30m $$(go list ./pkg/... ./internal/... | grep -v /internal/fix$$)

# The benchmark's peers are modules of their own.
PEERS := test/stack/kuberay test/stack/kueue

lint:
	go vet -tags e2e,ray ./...
	lint="$$(hack/tool.sh golangci-lint)" && "$$lint" run ./... && \
	for module in $(PEERS); do (cd $$module && go vet ./... && "$$lint" run ./...) || exit 1; done

generate: manifests
	go generate ./...

# Fails on stale generated files; `make generate` rewrites them.
verify:
	go mod tidy -diff
	dir=$$(mktemp -d) && trap 'rm -r "$$dir"' EXIT && cd internal/schema && go run ./generate "$$dir" && diff -r builtin "$$dir"
	go test -run 'TestReferenceIsCurrent|TestGeneratedFiles' ./internal/catalog ./test/chart

apidiff:
	hack/apidiff.sh

FUZZTIME ?= 2m

fuzz:
	hack/fuzz.sh $(FUZZTIME)

bench:
	go run ./test/bench $(PARTS)
