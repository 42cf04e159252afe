package engine

import (
	"cmp"
	"strings"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
)

// excuseOldErrors turns into warnings the errors that an update did not bring.
func (e Engine) excuseOldErrors(req Request, in validate.Input, findings []finding.Finding) {
	old, err := decode(req, req.Old)
	if err != nil {
		// What the stored object had cannot be known, and this update is at least readable.
		excuse(findings, "", func(finding.Finding) bool { return true })
		return
	}
	stored := e.admitted(old, true)
	stored.Stored = true
	had, identify := tally(stored, req), identifier(in.Workload)
	excuse(findings, " (admitted, as the object had this before)", func(f finding.Finding) bool {
		id := identify(f)
		before := had[id]
		if before.count == 0 || f.Amount > before.amount {
			return false
		}
		before.count--
		had[id] = before
		return true
	})
	if restoreDefaults(in.Workload, old) {
		remains := tally(in, req)
		excuse(findings, " (this update drops a value that the object had; write it in the manifest, or apply with --server-side)",
			func(f finding.Finding) bool { return remains[identify(f)].count == 0 })
	}
}

// restoreDefaults gives the view of an updated job the defaults that the stored job has and the update leaves out,
// as sending the original manifest again does, and reports whether there were any.
func restoreDefaults(updated, stored *workload.Workload) bool {
	restored := len(mutate.Restore(updated, stored)) > 0
	if job := updated.Job; job != nil && stored.Job != nil && !job.ShutdownWritten && stored.Job.ShutdownAfterJobFinishes {
		job.ShutsDown, job.ShutdownAfterJobFinishes, restored = true, true, true
	}
	return restored
}

func excuse(findings []finding.Finding, reason string, excused func(finding.Finding) bool) {
	for i, f := range findings {
		if isError(f) && excused(f) {
			findings[i].Severity = finding.Warning
			findings[i].Message += reason
		}
	}
}

// identity is what makes two findings, in two versions of an object, the same.
type identity struct{ rule, group, field, message string }

type seen struct {
	count  int
	amount float64
}

// tally counts an object's errors.
func tally(in validate.Input, req Request) map[identity]seen {
	errs, identify := map[identity]seen{}, identifier(in.Workload)
	for _, f := range judge(in, req.Now, nil) {
		if isError(f) {
			id := identify(f)
			errs[id] = seen{errs[id].count + 1, max(errs[id].amount, f.Amount)}
		}
	}
	return errs
}

// identifier names a finding without list indexes, and a worker group by its name, so that a finding stays
// the same when something is inserted above it.
func identifier(w *workload.Workload) func(finding.Finding) identity {
	return func(f finding.Finding) identity {
		id := identity{rule: f.Rule, message: cmp.Or(f.Identity, f.Message)}
		var keys []string
		for _, step := range f.Field.Steps() {
			if step.Index < 0 {
				keys = append(keys, step.Key)
			} else if keys[len(keys)-1] == "workerGroupSpecs" && step.Index+1 < len(w.Groups()) {
				id.group = w.Groups()[step.Index+1].Name
			}
		}
		id.field = strings.Join(keys, ".")
		return id
	}
}
