.PHONY: manifests image image-docker

IMAGE ?= raygate:$(shell sed -n 's/^appVersion: //p' charts/raygate/Chart.yaml)
DOCKER ?= docker
IMAGE_PLATFORMS ?= linux/amd64,linux/arm64

# Rewrites config/webhook, the chart's permissions to watch, and the policy's part of the values schema. The same test fails when they are stale.
manifests:
	go test ./test/chart -count=1 -run '^TestGeneratedFiles$$' -update

# Writes an OCI layout to $(DIST)/image without a daemon. PUSH=1 also pushes it to $(IMAGE).
image:
	go run ./hack/image -platforms '$(IMAGE_PLATFORMS)' -output '$(DIST)/image' -ldflags '$(LDFLAGS)' -build-flags '$(DIST_FLAGS)' -push=$(if $(PUSH),$(PUSH),0) '$(IMAGE)'

image-docker:
	$(DOCKER) build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .
