package reference

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
)

// absent reports whether there is reason to say that an object is missing, and returns the fix. Where all objects of
// the kind are in view, that it is not among them is reason enough. A repository rarely holds them all, so there it
// takes a near spelling, or the same name in another namespace.
func absent[T any](obj *facts.Object, report *check.Reporter, kind state.Kind[T], name string) (fix string, missing bool) {
	namespace := ""
	if kind.Namespaced {
		namespace = obj.Meta.Namespace
	}
	if !obj.State().Known(kind.Descriptor) || name == "" || find(obj, kind, name) != nil {
		return "", false
	}
	complete := kind.Complete(obj.State(), namespace)
	nearest := report.Nearest(name, alike(name, func(yield func(int, string) bool) {
		i := 0
		for other := range kind.List(obj.State(), namespace) {
			if i++; !yield(i, other) {
				return
			}
		}
	}))
	if nearest != "" {
		return fmt.Sprintf("did you mean %s?", check.Quote(nearest)), true
	}
	if complete {
		return "create it, or correct the name", true
	}
	// An object in the default namespace may name none, and be applied to any.
	if others := kind.Named(obj.State(), name); len(others) > 0 && namespace != metav1.NamespaceDefault {
		return fmt.Sprintf("create it in this namespace too; the one in the input is in %s", check.Quote(slices.Min(slices.Collect(maps.Keys(others))))), true
	}
	return "", false
}

// alike yields those of the first few hundred names that may have been meant.
func alike(name string, names iter.Seq2[int, string]) iter.Seq[string] {
	const maxCompared = 500
	return func(yield func(string) bool) {
		for i, other := range names {
			if i > maxCompared || misspelt(name, other) && !yield(other) {
				return
			}
		}
	}
}

// misspelt tells a slip from a sibling, such as the next version of a name.
func misspelt(name, other string) bool {
	name, other = strings.ToLower(name), strings.ToLower(other)
	letters := func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}
	a, b := strings.Map(letters, name), strings.Map(letters, other)
	if a == b {
		return separators.Replace(name) == separators.Replace(other)
	}
	return len(a) > 3 && swapped(a, b) || len(a) > 4 && len(a) < 254 && levenshtein.ComputeDistance(a, b) <= 1+len(a)/12
}

var separators = strings.NewReplacer("-", "", ".", "", "_", "")

// find returns the object of a name in the namespace, or one whose document names no namespace.
func find[T any](obj *facts.Object, kind state.Kind[T], name string) *T {
	if !kind.Namespaced {
		found, _ := kind.Get(obj.State(), "", name)
		return found
	}
	if found, _ := kind.Get(obj.State(), obj.Meta.Namespace, name); found != nil {
		return found
	}
	found, _ := kind.Get(obj.State(), metav1.NamespaceDefault, name)
	if referent, _ := any(found).(*state.Referent); referent != nil && referent.Unplaced {
		return found
	}
	return nil
}

// madeByKubeRay reports whether a name may be that of something which KubeRay creates for the object.
func madeByKubeRay(obj *facts.Object, name string) bool {
	c := obj.Cluster
	creates := c != nil && (c.AuthOptions != nil || c.TLSOptions != nil || c.GcsFaultToleranceOptions != nil && c.GcsFaultToleranceOptions.Storage != nil)
	return creates && strings.Contains(name, cmp.Or(obj.Meta.Name, obj.Meta.GenerateName))
}

// templates yields the pods that have a template of their own.
func templates(obj *facts.Object) iter.Seq[*podspec.Pod] {
	return func(yield func(*podspec.Pod) bool) {
		for _, pod := range obj.CreatedPods() {
			if !pod.Cleanup && !yield(pod) {
				return
			}
		}
	}
}

// swapped reports whether two neighbouring letters have changed places.
func swapped(a, b string) bool {
	for i := 1; i < len(a) && len(a) == len(b); i++ {
		if a[i-1] != b[i-1] {
			return a[i-1] == b[i] && a[i] == b[i-1] && a[i+1:] == b[i+1:]
		}
	}
	return false
}
