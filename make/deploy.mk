.PHONY: manifests image

IMAGE ?= raygate:$(shell sed -n 's/^appVersion: //p' charts/raygate/Chart.yaml)
DOCKER ?= docker

# Rewrites config/webhook, the chart's permissions to watch, and the policy's part of the values schema. The same test fails when they are stale.
manifests:
	go test ./test/chart -count=1 -run '^TestGeneratedFiles$$' -update

image:
	$(DOCKER) build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .
