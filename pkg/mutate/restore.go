package mutate

import (
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Restore returns the changes that put back the submitter's images and restartPolicy where an update drops them,
// and makes them in the view. It adds no default: every value is the stored job's own.
//
// Applying an unchanged manifest again drops them, since kubectl replaces a list of containers whole. Kueue
// would then evict the running job for its changed pod set, and its submitter could never be created.
func Restore(updated, stored *workload.Workload) []Change {
	template, path := updated.Job.Submitter()
	old, _ := stored.Job.Submitter()
	if template == nil || old == nil || len(template.Spec.Containers) == 0 {
		return nil
	}
	m := &mutator{}
	images := map[string]string{}
	for c := range (workload.Pod{PodTemplateSpec: old}).Containers() {
		images[c.Name] = c.Image
	}
	for c := range (workload.Pod{PodTemplateSpec: template, Path: path}).Containers() {
		if c.Image == "" && images[c.Name] != "" {
			c.Image = images[c.Name]
			m.keep(c.Path().Child("image"), c.Image)
		}
	}
	if template.Spec.RestartPolicy == "" && old.Spec.RestartPolicy != "" {
		template.Spec.RestartPolicy = old.Spec.RestartPolicy
		m.keep(path.Child("spec.restartPolicy"), string(old.Spec.RestartPolicy))
	}
	return m.changes
}

func (m *mutator) keep(field finding.Path, value string) {
	m.set(Submitter, field, value, "kept %s at %s, which this update would have dropped", field, finding.Quote(value))
}
