package engine

import (
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/change"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/mutate"
)

func (e Engine) validateUpdate(req Request, o *object) []finding.Finding {
	windsDown := sync.OnceValue(func() bool { return change.WindsDown(req.Old, req.Object) })
	if deleting, last := change.Finalizing(req.Old, req.Object); deleting && (last || windsDown()) {
		return nil
	}
	stored := sync.OnceValue(func() *object {
		old := e.read(req, req.Old)
		old.stored = true
		old.afterWebhook()
		return old
	})
	if o.Workload != nil && metav1.GetControllerOfNoCopy(o.Meta) != nil {
		o.ownerByUser = stored().Workload == nil || !reflect.DeepEqual(metav1.GetControllerOfNoCopy(o.Meta), metav1.GetControllerOfNoCopy(stored().Meta))
	}
	o.afterWebhook()
	raw, _ := o.check()
	return o.subject.DecideUpdate(raw, verdict.Update{
		WindsDown: windsDown,
		Stored: func() (verdict.Subject, []check.Finding, bool) {
			raw, complete := stored().check()
			return stored().subject, raw, complete
		},
		Restored: func() ([]check.Finding, bool) {
			if !o.restoreDefaults(stored()) {
				return nil, false
			}
			raw, _ := o.check()
			return raw, true
		},
	})
}

// restoreDefaults gives the view of an updated job the defaults that the stored job has and the update leaves out,
// as sending the original manifest again does, and reports whether there were any.
func (o *object) restoreDefaults(stored *object) bool {
	if o.Workload == nil || stored.Workload == nil {
		return false
	}
	restored := len(mutate.Restore(o.Workload, stored.Workload)) > 0
	if job := o.Job; job != nil && stored.Job != nil && !job.ShutdownWritten && stored.Job.ShutdownAfterJobFinishes {
		job.ShutsDown, job.ShutdownAfterJobFinishes, restored = true, true, true
	}
	return restored
}
