.PHONY: test race lint generate verify fuzz bench

test:
	go test -timeout 30m ./...

race:
	CGO_ENABLED=1 go test -race -timeout 30m ./pkg/... ./internal/...

# The benchmark's peers are modules of their own.
PEERS := test/stack/kuberay test/stack/kueue

lint:
	go vet -tags e2e ./...
	lint="$$(hack/tool.sh golangci-lint)" && "$$lint" run ./... && \
	for module in $(PEERS); do (cd $$module && go vet ./... && "$$lint" run ./...) || exit 1; done

generate: manifests
	go generate ./...

# The tests fail on stale generated files too; this says so faster.
verify:
	go mod tidy -diff
	go test -run 'TestReferenceIsCurrent|TestGeneratedFiles' ./internal/catalog ./test/chart

FUZZTIME ?= 2m

fuzz:
	hack/fuzz.sh $(FUZZTIME)

bench:
	go run ./test/bench $(PARTS)
