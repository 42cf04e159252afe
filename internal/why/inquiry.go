package why

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// For so long, a step that reports no fault is taken to be under way. After that, raygate says that it does not know.
const (
	controllerPatience = 2 * time.Minute
	// Ray's images are large, and so are runtime envs and models.
	startPatience = 15 * time.Minute
)

// inquiry follows one object through a view.
type inquiry struct {
	*view
	object *rayObject
	// spec is nil if the object cannot be decoded.
	spec *workload.Workload
	// findings runs the rules when it is first called, which for most healthy objects is never.
	findings func() []finding.Finding

	chain     []Link
	diagnosis *Diagnosis
	// delegate is the inquiry into the job that answers for a RayCronJob.
	delegate *inquiry
}

func (v *view) explain(o *rayObject) Answer { return v.inquire(o).answer() }

func (v *view) inquire(o *rayObject) *inquiry {
	q := &inquiry{view: v, object: o}
	q.findings = sync.OnceValue(q.runRules)
	q.diagnosis = q.diagnose()
	return q
}

func (q *inquiry) diagnose() *Diagnosis {
	o := q.object
	if parent := q.parent(o); parent != nil {
		q.follow(parent.Kind, parent.Name, status(parent))
	}
	q.follow(o.Kind, o.Name, status(o))
	var err error
	switch q.spec, err = o.spec(); {
	case !o.Deleted.IsZero():
		return diagnose(q.patience(o.Deleted, controllerPatience, Blocked), terminating, "it was deleted %s ago, and its finalizers have not run", q.age(o.Deleted)).
			at("metadata.finalizers").saw(o.String(), "finalizers: "+strings.Join(o.Finalizers, ", ")).sawEvent(q.lastEvent(&o.metadata, "Failed")).
			fix("check that the controllers behind the finalizers run, and read their logs")
	case err != nil:
		return diagnose(Unknown, invalid, "its spec cannot be read").saw(o.String(), err.Error()).blockedBy(q.finding("", check.Unreadable))
	case q.spec.Cluster == nil && q.spec.Job == nil:
		return diagnose(Blocked, invalid, "it has no spec").at("spec").because(q.finding("", "spec-missing"))
	case o.Kind == workload.RayJob:
		return q.rayJob()
	case o.Kind == workload.RayService:
		return q.rayService()
	case o.Kind == workload.RayCronJob:
		return q.rayCronJob()
	default:
		return q.rayCluster()
	}
}

// status is the word that kubectl shows for an object.
func status(o *rayObject) string {
	return cmp.Or(string(o.job.JobDeploymentStatus), string(o.cluster.State), string(o.service.ServiceStatus)) //nolint:staticcheck // Every release sets these.
}

func (q *inquiry) follow(kind, name, status string) {
	if link := (Link{kind, name, status}); !slices.Contains(q.chain, link) {
		q.chain = append(q.chain, link)
	}
}

// listed reports whether the object belongs in a list of what is stuck. A job that failed does only while its cluster stays.
func (q *inquiry) listed() bool {
	if q.diagnosis.Cause == jobFailed {
		return q.delegate == nil && q.leftCluster() != nil
	}
	return !q.diagnosis.State.fine() && q.delegate == nil
}

func (q *inquiry) answer() Answer {
	o := q.object
	a := Answer{Ref: o.ref(), Created: o.Created, Diagnosis: *q.diagnosis, IdleGPUs: q.idleGPUs(), Chain: q.chain}
	a.Denials = q.denialsOf(o.ref(), Ref{o.Kind, o.Namespace, o.GenerateName})
	for _, f := range q.findings() {
		if f.Rule != a.Rule || f.Field != a.Field {
			a.Findings = append(a.Findings, Finding{f.Rule, f.Severity, f.Field, f.Message, f.Fix})
		}
	}
	return a
}

// runRules judges the object as it is stored. What the rules could not read is already among the unseen.
func (q *inquiry) runRules() []finding.Finding {
	request := engine.Request{APIVersion: rayAPIVersion, Kind: q.object.Kind, Object: q.object.data, Now: q.Now}
	verdict := engine.Engine{Policy: q.Policy, Store: q.store}.Check(request, engine.Offline{NoMutate: true})
	return slices.DeleteFunc(verdict.Findings, func(f finding.Finding) bool { return f.Rule == check.InternalError })
}

// finding returns the first finding at or below a field whose rule starts with one of the prefixes, or nil.
func (q *inquiry) finding(within finding.Path, prefixes ...string) *finding.Finding {
	return q.findingThat(func(f *finding.Finding) bool { return f.Field.Within(within) && hasPrefix(f.Rule, prefixes) })
}

// failure is finding for errors only, where a family's warnings would explain nothing.
func (q *inquiry) failure(within finding.Path, prefixes ...string) *finding.Finding {
	return q.findingThat(func(f *finding.Finding) bool {
		return f.Severity == finding.Error && f.Field.Within(within) && hasPrefix(f.Rule, prefixes)
	})
}

// findingNamed is finding for a rule whose id starts those of others.
func (q *inquiry) findingNamed(rule string) *finding.Finding {
	return q.findingThat(func(f *finding.Finding) bool { return f.Rule == rule })
}

func (q *inquiry) findingThat(matches func(*finding.Finding) bool) *finding.Finding {
	for _, f := range q.findings() {
		if matches(&f) {
			return &f
		}
	}
	return nil
}

// patience returns Waiting for a step that began recently, and the given state after that.
func (v *view) patience(since time.Time, limit time.Duration, after State) State {
	if v.Now.Sub(since) < limit {
		return Waiting
	}
	return after
}

func (v *view) age(since time.Time) string { return age(v.Now, since) }

// age allows for a clock that is behind the cluster's.
func age(now, since time.Time) string { return duration.HumanDuration(max(0, now.Sub(since))) }

// cannotSee is the diagnosis where the chain leads into a resource that could not be listed.
func cannotSee(resource string) *Diagnosis {
	return diagnose(Unknown, notVisible, "the next step is in its %s, which could not be read", resource).
		fix("ask for permission to list %s in the namespace", resource)
}
