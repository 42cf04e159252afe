package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/pkg/ippr"
	"raygate.io/raygate/pkg/workload"
)

// Resizing is the annotation for in-place pod resizing, held against the cluster's groups.
type Resizing struct {
	ippr.Spec
	// Fault says why the annotation is not JSON.
	Fault error
	// Listed holds the entries that name a group of the cluster; Ray passes over the rest.
	Listed []ResizedGroup
	// ClusterGroups holds all the cluster's groups, and Maxima the listed ones' maxima, by name.
	ClusterGroups map[string]workload.Group
	Maxima        map[string]corev1.ResourceList

	text *lazy[*embedded.Document]
}

// ResizedGroup is a group with its entry in the annotation.
type ResizedGroup struct {
	workload.Group
	Entry ippr.Group
}

// Resizing is empty for an object without the annotation.
func (o *Object) Resizing() Resizing {
	return o.resizing.get(func() Resizing {
		if !Resized(o) {
			return Resizing{}
		}
		spec, err := ippr.Parse(o.Passed.Annotations[ippr.Annotation])
		if err != nil {
			return Resizing{Fault: err}
		}
		r := Resizing{Spec: *spec, ClusterGroups: map[string]workload.Group{}, Maxima: map[string]corev1.ResourceList{}, text: &lazy[*embedded.Document]{}}
		for _, g := range slices.Backward(o.Groups()) {
			r.ClusterGroups[g.Name] = g
		}
		for _, entry := range spec.Groups {
			if g, ok := r.ClusterGroups[entry.Name]; ok && g.Ray() != nil {
				r.Listed, r.Maxima[g.Name] = append(r.Listed, ResizedGroup{g, entry}), entry.Max
			}
		}
		return r
	})
}

// ResizingText returns an annotation that is JSON, parsed again to tell where its values are written.
func (o *Object) ResizingText() *embedded.Document {
	return o.Resizing().text.get(func() *embedded.Document {
		// YAML reads JSON, but for tabs before the first brace and the escape of a slash. The columns stay.
		text := strings.NewReplacer("\t", " ", `\\`, `\\`, `\/`, "//").Replace(o.Passed.Annotations[ippr.Annotation])
		return embedded.Parse(o.AnnotationPath(ippr.Annotation), text)
	})
}
