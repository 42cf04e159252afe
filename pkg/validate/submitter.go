package validate

import (
	"slices"
	"strings"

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

// A template's own command replaces all of KubeRay's `ray job submit`. Without one, KubeRay overwrites its args.
func submitterCommand(c *check) {
	template, path := c.Job.Submitter()
	if template == nil || len(template.Spec.Containers) == 0 {
		return
	}
	container, path := template.Spec.Containers[0], path.Child("spec.containers[0]")
	command := strings.Join(slices.Concat(container.Command, container.Args), " ")
	switch own := len(container.Command) > 0; {
	case own && (c.Job.RuntimeEnvYAML != "" && !strings.Contains(command, "runtime-env") || !strings.Contains(command, c.entrypointText())):
		c.report(path.Child("command"), "the submitter's own command replaces KubeRay's, so the job's entrypoint and runtimeEnvYAML are not used").
			fix("remove the command, or put everything into it")
	case !own && len(container.Args) > 0:
		c.report(path.Child("args"), "KubeRay overwrites the args of a submitter that has no command").fix("add a command, or remove the args")
	case !own && c.holdsNoRay(container.Image):
		c.report(path.Child("image"), "KubeRay runs the Ray CLI in this container, and %s has none", q(container.Image)).fix("use the head's image")
	}
}

// submitterContainer returns the container in which bash reads the job's command line.
func (c *check) submitterContainer() corev1.Container {
	if template, _ := c.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 {
		return template.Spec.Containers[0]
	}
	return corev1.Container{Image: c.Store.HeadOf(c.Workload).Image}
}
