package why

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// role is the part of the object from which some pods are made.
type role struct {
	// name is "the head", "the submitter" or a group's.
	name string
	// scope holds the fields of the findings that bear on these pods.
	scope finding.Path
	// template is nil where the user wrote none.
	template *corev1.PodTemplateSpec
	path     finding.Path
}

// groupRole finds a RayCluster's group in the object that the user wrote, which may be the cluster's parent.
func (q *inquiry) groupRole(name string) role {
	r := role{name: fmt.Sprintf("group %q", name), scope: q.spec.Cluster.Path}
	if name == workload.HeadGroup {
		r.name = "the head"
	}
	for _, g := range q.spec.Groups() {
		if g.Name == name {
			r.scope, r.template, r.path = g.Path, g.Template, g.Path.Child("template")
			break
		}
	}
	return r
}

func (q *inquiry) submitterRole() role {
	r := role{name: "the submitter", scope: q.spec.Job.Path.Child("submitterPodTemplate")}
	r.template, r.path = q.spec.Job.Submitter()
	return r
}

// field returns a field of the pod's spec.
func (r role) field(name string) finding.Path {
	if r.template == nil {
		return r.scope
	}
	return r.path.Child("spec." + name)
}

// rayField returns a field of the first container, which runs Ray.
func (r role) rayField(name string) finding.Path { return r.field("containers[0]." + name) }

// containerField returns a container's field, or with an empty name the container. KubeRay derives the containers
// that it adds from the first one.
func (r role) containerField(container, name string) finding.Path {
	path := r.field("containers[0]")
	if r.template == nil {
		return path
	}
	for c := range (workload.Pod{PodTemplateSpec: r.template, Path: r.path}).Containers() {
		if c.Name == container {
			path = c.Path()
		}
	}
	if name == "" {
		return path
	}
	return path.Child(name)
}

// unsuitedField returns the field for the last test that a node or a flavor has failed, by the scheduler's or Kueue's message.
func (r role) unsuitedField(message string) finding.Path {
	switch {
	case strings.Contains(message, "Insufficient "):
		return r.rayField("resources")
	case strings.Contains(message, "node affinity") && r.template != nil && len(r.template.Spec.NodeSelector) == 0:
		return r.field("affinity")
	case strings.Contains(message, "node affinity"):
		return r.field("nodeSelector")
	case strings.Contains(message, "untolerated taint"):
		return r.field("tolerations")
	}
	return r.scope
}
