FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X raygate.io/raygate/internal/cli.version=$VERSION" -o /raygate ./cmd/webhook

# The binary is static, and takes the API server's CA from its ServiceAccount, so it needs no other file.
FROM scratch
COPY --from=build /raygate /raygate
COPY LICENSE /LICENSE
USER 65532:65532
ENTRYPOINT ["/raygate"]
