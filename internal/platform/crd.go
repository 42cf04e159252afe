package platform

import "strings"

// The CRDs that tell a release.
const (
	RayJobCRD   = "rayjobs.ray.io"
	WorkloadCRD = "workloads.kueue.x-k8s.io"
)

// CRD is the part of a CustomResourceDefinition's spec that tells a release.
type CRD struct {
	Versions []struct {
		Name   string `json:"name"`
		Served bool   `json:"served"`
		Schema struct {
			Root openAPISchema `json:"openAPIV3Schema"`
		} `json:"schema"`
	} `json:"versions"`
}

type openAPISchema struct {
	Type       string                   `json:"type"`
	Properties map[string]openAPISchema `json:"properties"`
	MaxItems   int                      `json:"maxItems"`
}

func (s openAPISchema) at(path string) openAPISchema {
	for name := range strings.SplitSeq(path, ".") {
		s = s.Properties[name]
	}
	return s
}

// newRayJobFields holds, by minor release, a field of a RayJob's spec that came with it.
var newRayJobFields = map[int]string{
	1: "entrypoint", 2: "backoffLimit", 3: "managedBy", 4: "rayClusterSpec.autoscalerOptions.version", 5: "deletionStrategy",
	6: "preRunningDeadlineSeconds", 7: "rayClusterSpec.historyServerOptions", 8: "rayClusterSpec.idleTerminationOptions",
}

// MaxPodSets returns the limit in Kueue's Workload CRD. Where versions differ, the highest denies nothing that might run.
func (c *CRD) MaxPodSets() int {
	most := 0
	for _, version := range c.Versions {
		if version.Served {
			most = max(most, version.Schema.Root.at("spec.podSets").MaxItems)
		}
	}
	return most
}

// Pin returns the minor release that the CRD of this name comes from. Of Kueue's releases that share a CRD, it is the newest.
func (c *CRD) Pin(name string) (Target, bool) {
	t := Target{Source: "CRD " + name, OrNewer: true}
	switch name {
	case RayJobCRD:
		t.Product, t.Release = KubeRay, Release{1, 0, latestPatch}
		for _, version := range c.Versions {
			for minor, field := range newRayJobFields {
				if version.Schema.Root.at("spec."+field).Type != "" {
					t.Release.Minor = max(t.Release.Minor, minor)
				}
			}
		}
	case WorkloadCRD:
		minor := map[int]int{8: 14, 10: 18, 18: 19}[c.MaxPodSets()]
		for _, version := range c.Versions {
			if minor == 14 && version.Name == "v1beta2" {
				minor = 17
			}
		}
		t.Product, t.Release = Kueue, Release{0, minor, latestPatch}
	}
	return t, t.Release.Minor > 0
}
