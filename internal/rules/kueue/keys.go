package kueue

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// place is where Kueue looks for a key.
type place struct {
	onTemplate bool
	field      string
}

var (
	objectLabels        = place{false, "labels"}
	objectAnnotations   = place{false, "annotations"}
	templateLabels      = place{true, "labels"}
	templateAnnotations = place{true, "annotations"}
)

// userKeys holds, without their prefix, the keys that people write on Ray's objects.
var userKeys = map[string]place{
	"queue-name": objectLabels, "priority-class": objectLabels, "max-exec-time-seconds": objectLabels, "prebuilt-workload-name": objectLabels,
	"elastic-job": objectAnnotations, "admission-gated-by": objectAnnotations,
	short(requiredTopology): templateAnnotations, short(preferredTopology): templateAnnotations, short(unconstrainedTopology): templateAnnotations,
	short(sliceTopology): templateAnnotations, short(sliceSize): templateAnnotations, short(sliceLayers): templateAnnotations, short(podSetGroup): templateAnnotations,
}

// maxSlip is the most letters by which a key may differ from the one that was meant. Kueue has many keys of its own, and gains more.
const maxSlip = 2

// otherNames holds the words that people use in the place of a key.
var otherNames = map[string]string{
	"queue": "queue-name", "local-queue": "queue-name", "localqueue": "queue-name", "priority": "priority-class", "priority-class-name": "priority-class",
	"workload-priority-class": "priority-class", "elastic": "elastic-job", "max-exec-time": "max-exec-time-seconds",
	"required-topology": short(requiredTopology), "preferred-topology": short(preferredTopology),
}

// Kueue passes over a key that it does not know, or that is in another place than it looks in.
var kueueKeyIgnored = check.Rule{
	ID:       "kueue-key-ignored",
	Severity: finding.Warning,
	Summary:  "A label or an annotation for Kueue is misspelt, or in a place where Kueue does not look for it.",
	Applies:  func(obj *facts.Object) bool { return obj.OwnsCluster() && obj.HasKueue() },
	Check: func(obj *facts.Object, report *check.Reporter) {
		c := keyCheck{obj: obj, report: report}
		c.keys(obj.Passed.Labels, obj.PassedPath, objectLabels)
		c.keys(obj.Passed.Annotations, obj.PassedPath, objectAnnotations)
		for _, pod := range obj.UsedPods() {
			c.keys(pod.Labels, pod.Path, templateLabels)
			c.keys(pod.Annotations, pod.Path, templateAnnotations)
		}
	},
}

type keyCheck struct {
	obj    *facts.Object
	report *check.Reporter
	// seen counts the keys for Kueue so far. Past facts.MaxSearched, none is judged.
	seen int
}

func (c *keyCheck) keys(marks map[string]string, parent finding.Path, here place) {
	var keys []string
	for key := range marks {
		if prefix, _, _ := strings.Cut(key, "/"); meansKueue(prefix) {
			keys = append(keys, key)
		}
	}
	if c.seen += len(keys); c.seen > facts.MaxSearched {
		return
	}
	slices.Sort(keys)
	for _, key := range keys {
		prefix, name, _ := strings.Cut(key, "/")
		field := func() finding.Path {
			if here.onTemplate {
				return parent.Child("metadata").Child(here.field).Key(key)
			}
			return parent.Child(here.field).Key(key)
		}
		proper, known := userKeys[name]
		switch meant := cmp.Or(otherNames[name], name); {
		case known && prefix == kueue.APIGroup:
			// The queue's name has a rule of its own, and newer releases also take a prebuilt Workload from an annotation.
			if proper != here && name != "queue-name" && name != "prebuilt-workload-name" && !alsoAt(c.obj, proper, key, marks[key]) {
				c.report.At(field(), "Kueue does not look here for %s, so it has no effect", name).Fix("move it to the %s", proper)
			}
		default:
			if meant = nearestKey(meant); meant != "" {
				c.report.At(field(), "Kueue does not know the key %s, so it has no effect", check.Quote(key)).Fix("did you mean %s?", check.Quote(kueue.APIGroup+"/"+meant))
			}
		}
	}
}

// nearestKey returns the one of userKeys that a name is a slip for, or "".
func nearestKey(name string) string {
	nearest := suggest.Nearest(name, maps.Keys(userKeys))
	if nearest == "" || levenshtein.ComputeDistance(separators.Replace(strings.ToLower(name)), separators.Replace(nearest)) > maxSlip {
		return ""
	}
	return nearest
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// meansKueue reports whether a key's prefix is Kueue's, or a slip for it such as kueue.k8s.io or queue.x-k8s.io.
func meansKueue(prefix string) bool {
	first, rest, _ := strings.Cut(prefix, ".")
	if first == "kueue" {
		return rest == "" || rest == "io" || rest == "sh" || strings.Contains(rest, "k8") || strings.Contains(rest, "kubernetes")
	}
	return rest == "x-k8s.io" && len(first) < 8 && levenshtein.ComputeDistance(first, "kueue") <= maxSlip
}

// alsoAt reports whether a key is where it belongs as well, as with charts that put the same labels everywhere.
func alsoAt(obj *facts.Object, proper place, key, value string) bool {
	switch proper {
	case objectLabels:
		return obj.Passed.Labels[key] == value
	case objectAnnotations:
		return obj.Passed.Annotations[key] == value
	}
	pods := obj.UsedPods()
	return slices.ContainsFunc(pods[:min(len(pods), facts.MaxSearched)], func(pod workload.Pod) bool { return pod.Annotations[key] == value })
}

func (p place) String() string {
	if p.onTemplate {
		return p.field + " of a group's template"
	}
	return p.field + " of the object"
}
