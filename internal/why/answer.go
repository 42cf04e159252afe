package why

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/pkg/finding"
)

// Result is the answer for one object, or those for all that are stuck.
type Result struct {
	Objects []Answer `json:"objects"`
	// Checked counts the objects that were looked at.
	Checked int `json:"checked"`
	// Unseen says what could not be read, a line each.
	Unseen []string `json:"unseen"`

	named bool
	now   time.Time
}

// Stuck reports whether any object needs attention.
func (r *Result) Stuck() bool {
	return slices.ContainsFunc(r.Objects, func(a Answer) bool { return !a.State.fine() })
}

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// argument is the object as a command line names it.
func (r Ref) argument() string { return strings.ToLower(r.Kind) + "/" + r.Name }

// Answer is all that is said about one object.
type Answer struct {
	Ref
	// Created is zero for an object that does not exist.
	Created time.Time `json:"created,omitzero"`
	Diagnosis
	// IdleGPUs counts the GPUs that the object keeps from others without using them, on nodes or as quota.
	IdleGPUs int64 `json:"idleGPUs"`
	// Chain holds the objects that were followed, in order.
	Chain []Link `json:"chain"`
	// Findings holds the rules' findings other than the one in the diagnosis.
	Findings []Finding `json:"findings"`
	Denials  []Denial  `json:"denials"`
}

// State says whether an object runs, and if not, whether waiting helps.
type State string

// The states.
const (
	Running  State = "running"
	Finished State = "finished"
	// Degraded means that it runs, but that some pods or an upgrade do not.
	Degraded State = "degraded"
	// Waiting means that it can start without anyone's help, and Blocked that it cannot.
	Waiting State = "waiting"
	Blocked State = "blocked"
	Failed  State = "failed"
	Denied  State = "denied"
	Unknown State = "unknown"
)

func (s State) fine() bool { return s == Running || s == Finished }

// Diagnosis is the first thing that blocks an object, or that nothing does.
type Diagnosis struct {
	State   State  `json:"state"`
	Cause   Cause  `json:"cause,omitzero"`
	Summary string `json:"summary"`
	// Rule is the rule whose finding explains the cause, if there is one.
	Rule     string       `json:"rule,omitzero"`
	Field    finding.Path `json:"field,omitzero"`
	Fix      string       `json:"fix,omitzero"`
	Short    []Shortage   `json:"short,omitempty"`
	Evidence []Evidence   `json:"evidence"`
}

// Shortage is how much of a quota is lacking.
type Shortage struct {
	Resource corev1.ResourceName `json:"resource"`
	// Flavor is empty for a ResourceQuota, and for the sum of a ClusterQueue's flavors.
	Flavor string            `json:"flavor,omitzero"`
	Amount resource.Quantity `json:"amount"`
}

// Evidence is what one object, or one rule, says.
type Evidence struct {
	Source string `json:"source"`
	Text   string `json:"text"`
}

// Link is an object on the way from a Ray object to its containers.
type Link struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status string `json:"status,omitzero"`
}

// Finding is one of the rules' findings.
type Finding struct {
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Field    finding.Path     `json:"field"`
	Message  string           `json:"message"`
	Fix      string           `json:"fix"`
}

// Denial is a request that the webhook denied, or would have denied when enforcing.
type Denial struct {
	Reason  string    `json:"reason"`
	Time    time.Time `json:"time"`
	Count   int32     `json:"count"`
	Message string    `json:"message"`
}

func diagnose(state State, cause Cause, format string, args ...any) *Diagnosis {
	return &Diagnosis{State: state, Cause: cause, Summary: fmt.Sprintf(format, args...)}
}

func (d *Diagnosis) at(field finding.Path) *Diagnosis {
	d.Field = field
	return d
}

func (d *Diagnosis) fix(format string, args ...any) *Diagnosis {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// saw adds evidence, unless the text is empty.
func (d *Diagnosis) saw(source, text string) *Diagnosis {
	if text = strings.TrimSpace(text); text != "" {
		d.Evidence = append(d.Evidence, Evidence{source, text})
	}
	return d
}

// sawEvent adds an event, unless it is nil.
func (d *Diagnosis) sawEvent(e *event) *Diagnosis {
	if e == nil {
		return d
	}
	return d.saw("event "+e.Reason+" of "+e.about.Kind+" "+e.about.Name, e.Message)
}

// because takes the field and the fix from a finding that explains the cause, unless it is nil.
func (d *Diagnosis) because(f *finding.Finding) *Diagnosis {
	if f == nil {
		return d
	}
	d.Rule = f.Rule
	if f.Field != "" {
		d.Field = f.Field
	}
	if f.Fix != "" {
		d.Fix = f.Fix
	}
	return d.saw("rule "+f.Rule, f.Message)
}

// blockedBy is because for a finding which shows that waiting will not help.
func (d *Diagnosis) blockedBy(f *finding.Finding) *Diagnosis {
	if f != nil {
		d.State = Blocked
	}
	return d.because(f)
}

// degraded turns a diagnosis, unless it is nil, into that of an object which runs in spite of it.
func (d *Diagnosis) degraded() *Diagnosis {
	if d != nil {
		d.State = Degraded
	}
	return d
}

// gravest returns the first diagnosis that waiting will not clear, else the first that is more than an ordinary
// start, else the first that is not nil.
func gravest(all ...*Diagnosis) (first *Diagnosis) {
	for _, d := range all {
		if d.gravity() > first.gravity() {
			first = d
		}
	}
	return first
}

func (d *Diagnosis) gravity() int {
	switch {
	case d == nil:
		return 0
	case d.State == Waiting && (d.Cause == starting || d.Cause == notReady || d.Cause == serveDeploying):
		return 1
	case d.State != Blocked:
		return 2
	}
	return 3
}
