// Package e2e runs raygate beside the real KubeRay operator and the real Kueue manager. Its tests need the build
// tag e2e: `make e2e`.
package e2e
