package why

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

func (q *inquiry) rayCronJob() *Diagnosis {
	o := q.object
	if ptr.Deref(q.spec.Cron.Suspend, false) {
		return suspendedBy("spec.suspend")
	}
	if f := q.failure("", "cron-schedule", "kuberay-feature-gate"); f != nil {
		return diagnose(Blocked, invalid, "KubeRay creates no jobs from it").sawEvent(q.lastEvent(&o.metadata, string(utils.InvalidRayCronJobSpec))).because(f)
	}
	jobs := slices.DeleteFunc(slices.Clone(q.children[o.key()]), func(child *rayObject) bool { return child.Kind != workload.RayJob })
	slices.SortFunc(jobs, func(a, b *rayObject) int { return b.Created.Compare(a.Created) })
	// A job that is newer than an event shows that its fault is gone.
	current := func(e *event) bool { return e != nil && (len(jobs) == 0 || e.last.After(jobs[0].Created)) }
	if e := q.lastEvent(&o.metadata, string(utils.FailedToCreateRayJob)); current(e) {
		return q.refusal("its next RayJob", e)
	}
	if e := q.lastEvent(&o.metadata, string(utils.InvalidRayCronJobSpec)); len(jobs) == 0 || current(e) {
		// The event outlives a correction, and no status shows one. The rules judge the spec as it is now.
		if d := q.invalidByRule(); d != nil {
			return d.sawEvent(e)
		}
	}
	if len(jobs) > 0 {
		return q.byJob(jobs)
	} else if resource := plural(workload.RayJob); q.hidden[resource] {
		return cannotSee(resource)
	}
	return q.beforeFirstJob()
}

// byJob answers with the newest job that is blocked, else with the newest.
func (q *inquiry) byJob(jobs []*rayObject) *Diagnosis {
	for _, job := range jobs {
		other := q.inquire(job)
		if other.diagnosis.State == Blocked {
			q.delegate = other
			break
		}
		q.delegate = cmp.Or(q.delegate, other)
	}
	q.chain = q.delegate.chain
	d := *q.delegate.diagnosis
	d.Summary = q.delegate.object.String() + ": " + d.Summary
	// The lasting fix belongs in the template.
	if rest, ok := strings.CutPrefix(string(d.Field), "spec"); ok {
		d.Field = q.spec.Job.Path + finding.Path(rest)
	} else if rest, ok := strings.CutPrefix(string(d.Field), "metadata"); ok {
		d.Field = q.spec.PassedPath + finding.Path(rest)
	}
	return &d
}
