package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/placeholder"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Object is one Kubernetes object in a document.
type Object struct {
	APIVersion, Kind string
	Value            map[string]any
	// Duplicates has the keys that are written twice, with paths that start at the object.
	Duplicates []yamldoc.Duplicate
	Document   *Document

	tree *tree
	// path leads from the document's root to an item of a List.
	path finding.Path
}

// tree is what the objects under one root share.
type tree struct {
	root    *yaml.Node
	locator *yamldoc.Locator
}

func (t *tree) find(path finding.Path) yamldoc.Place {
	if t.locator == nil {
		t.locator = yamldoc.NewLocator(t.root)
	}
	return t.locator.Find(path)
}

// IsRay reports whether the object is in KubeRay's API group, whatever its kind and version.
func (o *Object) IsRay() bool {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return group == workload.APIGroup
}

// Find returns the place of one of the object's fields, or of its nearest written parent.
func (o *Object) Find(field finding.Path) yamldoc.Place {
	if field == "" || field[0] == '[' {
		return o.tree.find(o.path + field)
	}
	return o.tree.find(o.path.Child(string(field)))
}

// collect adds the object at path, or the items of the List there.
func (d *Document) collect(t *tree, path finding.Path, value any, duplicates []yamldoc.Duplicate) *Fault {
	if list, ok := value.([]any); ok && slices.ContainsFunc(list, func(item any) bool { return d.object(t, path, item).IsRay() }) {
		return d.shapeFault(t.find(path), "the document is a bare list, which kubectl cannot read", "separate the objects with ---, or make them the items of a List")
	}
	o := d.object(t, path, value)
	o.Duplicates = duplicates
	items, isList := o.Value["items"].([]any)
	switch {
	case o.Value == nil:
	case isList && o.Kind != "" || strings.HasSuffix(o.Kind, "List") && o.Value["spec"] == nil:
		return d.collectItems(o, items)
	case d.Lenient && d.Marked && placeholder.First(o.APIVersion+" "+o.Kind) != "":
		d.skip(Template, "the apiVersion or the kind is a placeholder; give its value with --var")
	case o.lacksGroup():
		message := fmt.Sprintf("apiVersion %s has no kind %s, so kubectl refuses the object", finding.Quote(o.APIVersion), o.Kind)
		if o.APIVersion == "" {
			message = fmt.Sprintf("the %s has no apiVersion, so kubectl refuses it", o.Kind)
		}
		return d.shapeFault(o.Find("apiVersion"), message, "set apiVersion: ray.io/v1")
	case d.Source.Found && o.IsRay() && o.Value["$patch"] != nil:
		d.skip(Patch, PatchReason)
	default:
		d.Objects = append(d.Objects, o)
	}
	return nil
}

func (d *Document) collectItems(list *Object, items []any) *Fault {
	duplicates := map[int][]yamldoc.Duplicate{}
	for _, d := range list.Duplicates {
		if steps := d.Field.Steps(); len(steps) > 2 && steps[0].Key == "items" {
			_, rest, _ := strings.Cut(string(d.Field), "]")
			d.Field = finding.Path(strings.TrimPrefix(rest, "."))
			duplicates[steps[1].Index] = append(duplicates[steps[1].Index], d)
		}
	}
	for i, item := range items {
		// The API server leaves the type out of the items of a typed list.
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["apiVersion"], fields["kind"] = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
		}
		if fault := d.collect(list.tree, list.path.Child("items").Index(i), item, duplicates[i]); fault != nil {
			return fault
		}
	}
	return nil
}

func (d *Document) object(t *tree, path finding.Path, value any) *Object {
	o := &Object{Document: d, tree: t, path: path}
	o.Value, _ = value.(map[string]any)
	o.APIVersion, _ = o.Value["apiVersion"].(string)
	o.Kind, _ = o.Value["kind"].(string)
	return o
}

// lacksGroup reports whether an object has one of KubeRay's kinds, but an apiVersion that no CRD can have.
// Other projects may use the same kinds in groups of their own, whose names have a dot.
func (o *Object) lacksGroup() bool {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return workload.Known(workload.APIGroup+"/v1", o.Kind) && o.Value["spec"] != nil &&
		(!strings.Contains(group, ".") || group != strings.ToLower(group))
}

// InWrongGroup reports whether an object has the kind and the fields of one of KubeRay's, in another API group.
func (o *Object) InWrongGroup() bool {
	spec, _ := o.Value["spec"].(map[string]any)
	return !o.IsRay() && workload.Known(workload.APIGroup+"/v1", o.Kind) &&
		slices.ContainsFunc(kubeRayFields, func(field string) bool { return spec[field] != nil })
}

// kubeRayFields tell KubeRay's kinds from those of the same name in other projects.
var kubeRayFields = []string{"headGroupSpec", "workerGroupSpecs", "rayClusterSpec", "rayClusterConfig", "clusterSelector", "serveConfigV2", "jobTemplate"}

func (d *Document) shapeFault(place yamldoc.Place, message, fix string) *Fault {
	return &Fault{Location: d.LocateNode(pointAt(place)), Message: message, Fix: fix}
}
