// Package why explains why a live Ray object is not running. It only reads.
//
// It reads a namespace, or the cluster, once into a view. An inquiry then follows one object through that view in
// the order in which the controllers act, and stops at the first thing that blocks. What the controllers report
// decides the cause. The rules' findings add the field and the fix, and tell a wait from one that never ends.
package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// Kinds has parents before their children.
var Kinds = []string{workload.RayCronJob, workload.RayService, workload.RayJob, workload.RayCluster}

// ParseKind takes a kind as kubectl does, such as rayjob, RayJobs or rayjob.ray.io.
func ParseKind(word string) (string, error) {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, kind := range Kinds {
		if strings.TrimSuffix(name, "s") == strings.ToLower(kind) && slices.Contains([]string{"", workload.APIGroup, "v1." + workload.APIGroup}, group) {
			return kind, nil
		}
	}
	return "", fmt.Errorf("%q is not one of rayjob, raycluster, rayservice and raycronjob", word)
}

// Options says what to explain.
type Options struct {
	// Namespace is empty for all. Without a Name, all that is stuck is listed: of one Kind, or if that is empty, of all.
	Namespace, Kind, Name string

	Policy *policy.Policy
	// Lock may be nil.
	Lock *imagelock.Lock
	// SecretKeys is as in watch.Scope.
	SecretKeys bool
	Now        time.Time
}

// Run reads the cluster and explains the named object, or all that are stuck.
func Run(ctx context.Context, client *kube.Client, options Options) (*Result, error) {
	v, err := read(ctx, client, options)
	if err != nil {
		return nil, err
	}
	if options.Name == "" {
		return v.list(), nil
	}
	return v.named()
}

func (v *view) named() (*Result, error) {
	var answer Answer
	ref := Ref{v.Kind, v.Namespace, v.Name}
	if o := v.objects[ref]; o != nil {
		answer = v.explain(o)
	} else if denied, ok := v.deniedCreate(ref); ok {
		answer = denied
	} else {
		return nil, v.notFound(ref)
	}
	return &Result{Objects: []Answer{answer}, Checked: 1, Unseen: v.unseen, named: true, now: v.Now}, nil
}

func (v *view) notFound(ref Ref) error {
	text := fmt.Sprintf("there is no %s %q in namespace %s", ref.Kind, ref.Name, ref.Namespace)
	var names []string
	for other := range v.objects {
		if other.Kind == ref.Kind {
			names = append(names, other.Name)
		}
	}
	if i := slices.IndexFunc(Kinds, func(kind string) bool { return v.objects[Ref{kind, ref.Namespace, ref.Name}] != nil }); i >= 0 {
		text += fmt.Sprintf("; did you mean %s?", Ref{Kind: Kinds[i], Name: ref.Name}.argument())
	} else if near := suggest.Nearest(ref.Name, slices.Values(names)); near != "" {
		text += fmt.Sprintf("; did you mean %q?", near)
	}
	if v.hidden[eventsResource] {
		text += "\nraygate may have denied it, but the namespace's events could not be read"
	}
	return errors.New(text)
}

func (v *view) list() *Result {
	r := &Result{Unseen: v.unseen, now: v.Now}
	wanted := func(ref Ref) bool { return v.Kind == "" || ref.Kind == v.Kind }
	for ref, o := range v.objects {
		// A parent answers for its RayCluster. A RayCronJob's jobs each hold pods of their own, and answer for themselves.
		if !wanted(ref) || v.Kind == "" && o.Kind == workload.RayCluster && v.parent(o) != nil {
			continue
		}
		r.Checked++
		if q := v.inquire(o); q.listed() {
			r.Objects = append(r.Objects, q.answer())
		}
	}
	for ref := range v.denials {
		if denied, ok := v.deniedCreate(ref); ok && wanted(ref) && v.objects[ref] == nil && !v.hidden[plural(ref.Kind)] {
			r.Objects = append(r.Objects, denied)
		}
	}
	slices.SortFunc(r.Objects, func(a, b Answer) int {
		return cmp.Or(cmp.Compare(b.IdleGPUs, a.IdleGPUs), a.Created.Compare(b.Created),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return r
}
