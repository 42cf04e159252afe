package validate

import "raygate.io/raygate/pkg/workload"

// facts holds what several rules derive from the object, so that each is derived once.
type facts struct {
	pods []workload.Pod
}

func newCheck(in Input) *check {
	return &check{Input: in, facts: facts{pods: in.Pods()}}
}

// These say which objects a rule applies to.

func always(*check) bool        { return true }
func cluster(c *check) bool     { return c.OwnsCluster() }
func job(c *check) bool         { return c.Job != nil }
func service(c *check) bool     { return c.Service != nil }
func mirrorsKubeRay(*Rule) bool { return false }
func customRule(*check, any)    {}
