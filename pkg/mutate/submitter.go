package mutate

import (
	"cmp"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/workload"
)

func (m *mutator) submitter() {
	if !m.policy.Defaults.Submitter || m.Job.SubmissionMode != rayv1.K8sJobMode {
		return
	}
	head := m.store.HeadOf(m.Workload)
	template, path := m.Job.Submitter()
	if template == nil {
		m.addSubmitter(head)
		return
	}
	image := cmp.Or(m.policy.Defaults.SubmitterImage, head.Image)
	for c := range (workload.Pod{PodTemplateSpec: template, Path: path}).Containers() {
		if c.Image == "" && image != "" {
			c.Image = image
			field := c.Path().Child("image")
			m.set(Submitter, field, image, "set %s to %s: a submitter template inherits no image", field, finding.Quote(image))
		}
	}
	// A template without containers may have no spec to patch, and is refused anyway.
	if template.Spec.RestartPolicy == "" && len(template.Spec.Containers) > 0 {
		template.Spec.RestartPolicy = corev1.RestartPolicyNever
		field := path.Child("spec.restartPolicy")
		m.set(Submitter, field, string(corev1.RestartPolicyNever), "set %s to Never: a Job's pod must have one", field)
	}
}

// addSubmitter writes out KubeRay's default submitter where that would lack the policy's image or the
// head's pull secrets.
func (m *mutator) addSubmitter(head inventory.Head) {
	image, reason := m.policy.Defaults.SubmitterImage, "the policy's submitter image"
	if image == "" && len(head.PullSecrets) > 0 {
		image, reason = head.Image, "the head's imagePullSecrets"
	}
	if image == "" {
		return
	}
	spec := corev1.PodSpec{
		Containers:       []corev1.Container{workload.DefaultSubmitter(image)},
		RestartPolicy:    corev1.RestartPolicyNever,
		ImagePullSecrets: head.PullSecrets,
	}
	m.Job.SubmitterPodTemplate = &corev1.PodTemplateSpec{Spec: spec}
	m.set(Submitter, "spec.submitterPodTemplate", map[string]any{"spec": spec}, "added spec.submitterPodTemplate to carry %s", reason)
}
