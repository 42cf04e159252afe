// Package releases holds raygate's table of releases to the real KubeRay operators and Kueue managers. Its tests need
// the build tag e2e. `make e2e-releases` runs them for every release, and `make e2e` for one old KubeRay and the newest.
package releases
