// Package mutate fills in what Kueue and KubeRay need, as small JSON patches. It never overwrites a value
// that the user set, except `suspend` under a queue.
package mutate

import (
	"fmt"
	"strconv"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// KeepClusterAnnotation with the value "true" stands for shutdownAfterJobFinishes: false, which Go clients cannot send.
const KeepClusterAnnotation = "raygate.io/keep-cluster"

// The mutations, named as under `defaults` in the policy.
const (
	Queue     = "queue"
	Suspend   = "suspend"
	Shutdown  = "shutdownAfterJobFinishes"
	Submitter = "submitter"
)

// Change sets one field, whose parent exists.
type Change struct {
	Mutation string
	Field    finding.Path
	Value    any
	// Message tells the user what was set and why.
	Message string
}

// Operation is one step of a JSON Patch (RFC 6902).
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Patch returns the changes as a JSON Patch.
func Patch(changes []Change) []Operation {
	patch := make([]Operation, len(changes))
	for i, change := range changes {
		var pointer strings.Builder
		for _, step := range change.Field.Steps() {
			if step.Index >= 0 {
				step.Key = strconv.Itoa(step.Index)
			}
			pointer.WriteString("/" + pointerEscaper.Replace(step.Key))
		}
		patch[i] = Operation{"add", pointer.String(), change.Value}
	}
	return patch
}

// Apply returns the changes for a new object, and makes them in the view too, so that nothing is decoded twice.
// The policy is the one for the object's namespace.
//
// A RayCronJob is not changed, but its jobs will be. Its view gets their queue and submitter, so that it is
// judged as they will be.
func Apply(w *workload.Workload, p *policy.Policy, store *inventory.Store) []Change {
	if w.Kind == workload.RayService && !p.Kueue.QueueServices || w.ChildCluster() {
		return nil
	}
	m := &mutator{Workload: w, policy: p, store: store}
	cluster := (*state.Store)(store).Snapshot()
	wrapped, _ := cluster.Wrapped(w)
	on := cluster.Platform(p)
	// raygate suspends only what Kueue will resume.
	if w.Service != nil && !on.ResumesServices() {
		return nil
	}
	if m.managed = w.OwnsCluster() && !store.KueueAbsent() && !wrapped && cluster.Unmanaged(w, on) == ""; m.managed {
		m.queue()
		m.suspend()
	}
	if w.Job != nil {
		m.shutdown()
		m.submitter()
	}
	if w.Cron != nil {
		return nil
	}
	return m.changes
}

type mutator struct {
	*workload.Workload
	policy *policy.Policy
	store  *inventory.Store
	// managed says that Kueue would queue the object if it had a queue label.
	managed bool
	changes []Change
}

func (m *mutator) set(mutation string, field finding.Path, value any, format string, args ...any) {
	m.changes = append(m.changes, Change{mutation, field, value, fmt.Sprintf(format, args...)})
}

func (m *mutator) queued() bool {
	return m.Passed.Labels[kueue.QueueLabel] != "" && m.managed
}

func (m *mutator) suspend() {
	switch {
	case !m.policy.Defaults.Suspend || !m.queued() || m.Cron != nil:
		return
	case m.Job != nil && !m.Job.Suspend:
		m.Job.Suspend = true
	case m.Job == nil && !ptr.Deref(m.Cluster.Suspend, false):
		m.Cluster.Suspend = new(true)
	default:
		return
	}
	field := finding.Path("spec.suspend")
	if m.Service != nil {
		// Kueue never clears a RayService's own suspend.
		field = m.Cluster.Path.Child("suspend")
	}
	m.set(Suspend, field, true, "set %s to true: Kueue resumes the %s once it has quota", field, m.Kind)
}

func (m *mutator) shutdown() {
	job := m.Job
	// The RayCronJob controller cannot pass `false` on, so there an absent key may be a choice, and a written one is lost.
	scheduled := m.Cron != nil || m.Controller() == workload.RayCronJob
	switch {
	case !m.policy.Defaults.Shutdown, !m.OwnsCluster(), job.DeletionStrategy != nil, job.DeletionPolicy == string(rayv1.DeleteNone):
	case job.ShutdownWritten && m.Cron == nil:
	case scheduled && !m.queued():
	case strings.EqualFold(m.Passed.Annotations[KeepClusterAnnotation], "true"):
	case m.Cron != nil:
		job.ShutsDown = true
	default:
		job.ShutsDown, job.ShutdownWritten, job.ShutdownAfterJobFinishes = true, true, true
		m.set(Shutdown, "spec.shutdownAfterJobFinishes", true,
			"set spec.shutdownAfterJobFinishes to true: the cluster is deleted when the job ends")
	}
}
