package validate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// facts holds what several rules derive from the object, so that each is derived once.
type facts struct {
	// pods holds the templates that KubeRay will make pods from.
	pods []workload.Pod
	// ray is the Ray version that the cluster runs: its images', else its rayVersion.
	ray rayversion.Version

	images map[string]rayversion.Image
	// queueLabel is the queue label, unless the cluster has no Kueue to act on it.
	queueLabel string

	// The rest is derived on first use, inside the rule that asks, where a panic is contained.
	starts      lazy[[]start]
	entrypoint  lazy[shell.Arguments]
	runtimeEnv  lazy[*embedded]
	serveConfig lazy[*embedded]
	runtimeEnvs lazy[[]value]
	resize      lazy[resizing]
	queue       lazy[namedQueue]
	podSets     lazy[[]kueue.PodSet]
	largest     lazy[[]corev1.ResourceList]
	rayNodes    lazy[[]node]

	// These count the work that has a budget.
	suggestions, placements, shellBytes int
}

type lazy[T any] struct {
	value T
	done  bool
}

func (l *lazy[T]) get(derive func() T) T {
	if !l.done {
		l.value, l.done = derive(), true
	}
	return l.value
}

func newCheck(in Input) *check {
	c := &check{Input: in, facts: facts{pods: in.Pods(), images: map[string]rayversion.Image{}}}
	if !in.Store.KueueAbsent() {
		c.queueLabel = in.Passed.Labels[kueue.QueueLabel]
	}
	if !in.OwnsCluster() {
		// A selector wins over a cluster spec.
		c.pods = c.pods[len(in.Groups()):]
		c.ray = c.image(in.Store.HeadOf(in.Workload).Image).Ray
	} else if _, image := c.referenceImage(); image.Guessed {
		c.ray = cmp.Or(rayversion.Parse(in.Cluster.RayVersion), image.Ray)
	} else {
		c.ray = cmp.Or(image.Ray, rayversion.Parse(in.Cluster.RayVersion))
	}
	return c
}

// These say which objects a rule applies to. KubeRay validates a cluster spec even where a selector leaves it unused.

func always(*check) bool        { return true }
func cluster(c *check) bool     { return c.OwnsCluster() }
func clusterSpec(c *check) bool { return c.Cluster != nil }
func autoscaled(c *check) bool  { return c.OwnsCluster() && c.Cluster.Autoscaling() }
func job(c *check) bool         { return c.Job != nil }
func submitted(c *check) bool   { return c.Job != nil && c.Job.Submits() }
func shellJob(c *check) bool    { return c.Job != nil && c.Job.ThroughShell() }
func service(c *check) bool     { return c.Service != nil }
func queued(c *check) bool      { return c.OwnsCluster() && c.queueLabel != "" }

// oldestSurveyed is the minor version of the oldest Ray that the rules were checked against.
const oldestSurveyed = 39

// newestSurveyed is the newest Ray whose source the rules were checked against. What it refuses, a later
// release may accept.
var newestSurveyed = rayversion.Since(54)

// unsurveyed reports whether the cluster's Ray is newer than that, or not known.
func (c *check) unsurveyed() bool {
	return !c.ray.Known() || newestSurveyed.Before(c.ray)
}

// maxShellBytes bounds the text in one object that goes through the shell parser, which is slow on deep nesting.
const maxShellBytes = 256 << 10

// mayParse reports whether the budget has room for a text. What it has no room for is not judged.
func (c *check) mayParse(text string) bool {
	c.shellBytes += min(len(text), shell.MaxLength)
	return c.shellBytes <= maxShellBytes
}

// maxSuggestions bounds the work for an object with thousands of wrong names.
const maxSuggestions = 20

// nearest returns the known name that the user probably meant, or "".
func (c *check) nearest(name string, known iter.Seq[string]) string {
	if c.suggestions++; c.suggestions > maxSuggestions {
		return ""
	}
	return suggest.Nearest(name, known)
}

// meant is a fix that suggests the nearest known name, if there is one.
func (c *check) meant(name string, known iter.Seq[string], otherwise string) string {
	if nearest := c.nearest(name, known); nearest != "" {
		return fmt.Sprintf("did you mean %s?", q(nearest))
	}
	return otherwise
}

// sorted yields a map's entries in a stable order.
func sorted[K cmp.Ordered, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if len(m) == 0 {
			return
		}
		keys := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
		slices.Sort(keys)
		for _, key := range keys {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

// oneLine makes another program's message, which may hold the user's text, fit into a finding.
func oneLine(text string) string {
	const maxRunes = 200
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), 4*maxRunes)]))
	if len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return string(runes)
}
