PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
DIST_FLAGS ?= -trimpath

# One archive for each platform, and checksums.txt, under $(DIST).
.PHONY: dist
dist:
	@VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' BUILD_FLAGS='$(DIST_FLAGS)' bash hack/dist.sh '$(DIST)' $(PLATFORMS)
