package engine

import (
	"slices"

	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// IgnoreAnnotation lists, with commas, the rules to silence on an object.
const IgnoreAnnotation = verdict.IgnoreAnnotation

// Verdict is the engine's answer on one object.
type Verdict struct {
	// Name is the object's name, else its generateName.
	Namespace, Name string
	// Mode is the one for the object's namespace.
	Mode policy.Mode
	// Findings has the severities that hold under Enforce, whatever Mode is.
	Findings []finding.Finding
	// CronJob names the RayCronJob for which KubeRay creates this job. Such a job is held only to the policy,
	// and Mode is Audit unless scheduledJobs is deny.
	CronJob string
	// RayUnknown says that the Ray version of some image could not be told. Only Check sets it.
	RayUnknown bool
	// NeedsMutations says that the object would be denied without the mutations. Only Check sets it, and only for
	// the commonest causes; Offline.NoMutate tells for certain.
	NeedsMutations bool
	// UID is the object's, if it has one.
	UID string
	// Contact is the policy's line for the end of a denial.
	Contact string
	// Exceptions lists the errors that the policy's exceptions have lifted.
	Exceptions []ExceptionUse
}

// ExceptionUse says that the exception at an index of the policy has lifted an error of a rule.
type ExceptionUse struct {
	Index int
	Rule  string
}

// Denied reports whether the webhook refuses the object.
func (v Verdict) Denied() bool {
	return v.Mode == policy.Enforce && slices.ContainsFunc(v.Findings, verdict.IsError)
}

// InMode returns the findings with the severities that Mode gives them: outside Enforce, errors become
// warnings. Schema errors stay, since the API server refuses those whatever raygate says.
func (v Verdict) InMode() []finding.Finding { return verdict.InMode(v.Mode, v.Findings) }

func (o *object) verdict(findings []finding.Finding) Verdict {
	s := &o.subject
	v := Verdict{Namespace: s.Object.Namespace, Name: s.Object.Name, Mode: s.Policy.Mode, Findings: findings, Contact: s.Policy.Contact}
	if o.Workload != nil {
		v.UID = string(o.Meta.UID)
	}
	for _, use := range o.excepted {
		v.Exceptions = append(v.Exceptions, ExceptionUse(use))
	}
	return v
}
