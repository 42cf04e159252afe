package validate

import (
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay uses a submitter template as it is, so the API server refuses the Job while the cluster runs idle.
func submitterImage(c *check) {
	template, path := c.Job.Submitter()
	if template == nil {
		return
	}
	if len(template.Spec.Containers) == 0 {
		c.report(path.Child("spec.containers"), "the submitter template has no container, so the job is never submitted").fix("add a container, or remove the template")
	}
	for container := range (workload.Pod{PodTemplateSpec: template, Path: path}).Containers() {
		if container.Image == "" {
			c.report(container.Path().Child("image"), "submitter container %s has no image and inherits none, so the job is never submitted", q(container.Name)).
				fix("set it to the head's image")
		}
	}
}

func submitterRestartPolicy(c *check) {
	if template, path := c.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 && template.Spec.RestartPolicy == "" {
		c.report(path.Child("spec.restartPolicy"), "the submitter template has no restartPolicy, so its Job is refused while the cluster runs idle").
			fix("set restartPolicy: Never").repair(string(corev1.RestartPolicyNever))
	}
}

// KubeRay's default submitter copies the head's image, but not what it takes to pull it.
func submitterPullSecret(c *check) {
	head := c.Store.HeadOf(c.Workload)
	if len(head.PullSecrets) == 0 || !kueue.HasSubmitter(c.Workload) {
		return
	}
	field := c.Job.Path.Child("submitterPodTemplate")
	if template, _ := c.Job.Submitter(); template != nil {
		spec := template.Spec
		if len(spec.ImagePullSecrets) > 0 || spec.ServiceAccountName != "" || len(spec.Containers) == 0 || spec.Containers[0].Image != head.Image {
			return
		}
		field = field.Child("spec.imagePullSecrets")
	}
	c.report(field, "the submitter has the head's image but not its imagePullSecrets, so it cannot start on a node that lacks the image").
		fix("give submitterPodTemplate the same imagePullSecrets")
}

// submitterContainer returns the container in which bash reads the job's command line.
func (c *check) submitterContainer() corev1.Container {
	if template, _ := c.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 {
		return template.Spec.Containers[0]
	}
	return corev1.Container{Image: c.Store.HeadOf(c.Workload).Image}
}
