package why

import (
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/finding"
)

// This file has what KubeRay does alike for all kinds: it validates an object, or never takes it up.

const kubeRayValidation = "kuberay-validation"

// kubeRayErrors returns the parts of KubeRay's errors that a rule predicts.
func kubeRayErrors(id string) []string {
	if i := slices.IndexFunc(rules.All, func(r check.Rule) bool { return r.ID == id }); i >= 0 {
		return rules.All[i].KubeRayErrors
	}
	return nil
}

// refusedByKubeRay is the diagnosis for an error of KubeRay's validation, which names no field. A rule does.
func (q *inquiry) refusedByKubeRay(source, message string) *Diagnosis {
	f := q.findingThat(func(f *finding.Finding) bool {
		return f.Rule == kubeRayValidation || containsAny(message, kubeRayErrors(f.Rule)...)
	})
	return diagnose(Blocked, invalid, "KubeRay's validation refuses it").fix("correct what KubeRay names").saw(source, message).because(f)
}

// invalidByEvent is for the kinds of which KubeRay reports a failed validation in an event alone. It may be nil.
func (q *inquiry) invalidByEvent(o *rayObject) *Diagnosis {
	e := q.lastEvent(&o.metadata, "Invalid"+o.Kind)
	if e == nil || strings.Contains(e.Message, "spec warning") {
		return nil
	}
	return q.refusedByKubeRay("event "+e.Reason+" of "+o.String(), e.Message)
}

// invalidByRule stands in for such an event, which expires after an hour. It may be nil.
func (q *inquiry) invalidByRule() *Diagnosis {
	f := q.findingThat(func(f *finding.Finding) bool {
		return f.Severity == finding.Error && (f.Rule == kubeRayValidation || len(kubeRayErrors(f.Rule)) > 0)
	})
	if f == nil {
		return nil
	}
	return diagnose(Blocked, invalid, "KubeRay has not acted on it, and its validation refuses such an object").because(f)
}

// untouched is the diagnosis for an object that has no status.
func (q *inquiry) untouched(o *rayObject) *Diagnosis {
	if d := q.invalidByRule(); d != nil {
		return d
	}
	return diagnose(q.patience(o.Created, controllerPatience, Unknown), notReconciled, "KubeRay has written no status for %s in %s", o, q.age(o.Created)).
		sawEvent(q.lastEvent(&o.metadata, "")).
		fix("if this lasts, check that the KubeRay operator runs and watches namespace %s, and read its log", o.Namespace)
}

// elsewhere returns nil for an object that KubeRay manages.
func elsewhere(managedBy *string) *Diagnosis {
	manager := utils.ManagedByExternalController(managedBy)
	if manager == nil {
		return nil
	}
	return diagnose(Unknown, managedElsewhere, "KubeRay leaves it to %s, so its pods are not in this cluster", *manager).
		at("spec.managedBy").fix("ask again in the cluster that runs it, with --context")
}

func suspendedBy(field finding.Path) *Diagnosis {
	return diagnose(Blocked, suspended, "it is suspended, and no queue will resume it").at(field).fix("set it to false")
}
