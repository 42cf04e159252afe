// Package why brings about stuck states beside the real KubeRay, Kueue, scheduler and controller manager, and asks
// `raygate why` for each. It needs the build tag e2e.
package why
