package job

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay uses a submitter template as it is, so the API server refuses the Job while the cluster runs idle.
var submitterNoImage = check.Rule{
	ID:       "submitter-no-image",
	Severity: finding.Error,
	Summary:  "A submitter template does not inherit the head's image.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		template, path := obj.Job.Submitter()
		if template == nil {
			return
		}
		if len(template.Spec.Containers) == 0 {
			report.At(path.Child("spec.containers"), "the submitter template has no container, so the job is never submitted").Fix("add a container, or remove the template")
		}
		for container := range (workload.Pod{PodTemplateSpec: template, Path: path}).Containers() {
			if container.Image == "" {
				report.At(container.Path().Child("image"), "submitter container %s has no image and inherits none, so the job is never submitted", check.Quote(container.Name)).
					Fix("set it to the head's image")
			}
		}
	},
}

var submitterNoRestartPolicy = check.Rule{
	ID:       "submitter-no-restart-policy",
	Severity: finding.Error,
	Summary:  "A submitter template needs a restartPolicy.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if template, path := obj.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 && template.Spec.RestartPolicy == "" {
			report.At(path.Child("spec.restartPolicy"), "the submitter template has no restartPolicy, so its Job is refused while the cluster runs idle").
				Fix("set restartPolicy: Never").Repair(string(corev1.RestartPolicyNever))
		}
	},
}

// KubeRay's default submitter copies the head's image, but not what it takes to pull it.
var submitterNoPullSecret = check.Rule{
	ID:       "submitter-no-pull-secret",
	Severity: finding.Warning,
	Summary:  "The submitter has the head's image without its pull secrets.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Head()
		if len(head.PullSecrets) == 0 || !kueue.HasSubmitter(obj.Workload) {
			return
		}
		field := obj.Job.Path.Child("submitterPodTemplate")
		if template, _ := obj.Job.Submitter(); template != nil {
			spec := template.Spec
			if len(spec.ImagePullSecrets) > 0 || spec.ServiceAccountName != "" || len(spec.Containers) == 0 || spec.Containers[0].Image != head.Image {
				return
			}
			field = field.Child("spec.imagePullSecrets")
		}
		report.At(field, "the submitter has the head's image but not its imagePullSecrets, so it cannot start on a node that lacks the image").
			Fix("give submitterPodTemplate the same imagePullSecrets")
	},
}

// A template's own command replaces all of KubeRay's `ray job submit`. Without one, KubeRay overwrites its args.
var submitterCommand = check.Rule{
	ID:       "submitter-command",
	Severity: finding.Warning,
	Summary:  "The submitter's command, args or image keep the job from being submitted as it is written.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		template, path := obj.Job.Submitter()
		if template == nil || len(template.Spec.Containers) == 0 {
			return
		}
		container, path := template.Spec.Containers[0], path.Child("spec.containers[0]")
		command := strings.Join(slices.Concat(container.Command, container.Args), " ")
		switch own := len(container.Command) > 0; {
		case own && (obj.Job.RuntimeEnvYAML != "" && !strings.Contains(command, "runtime-env") || !strings.Contains(command, obj.Entrypoint())):
			report.At(path.Child("command"), "the submitter's own command replaces KubeRay's, so the job's entrypoint and runtimeEnvYAML are not used").
				Fix("remove the command, or put everything into it")
		case !own && len(container.Args) > 0:
			report.At(path.Child("args"), "KubeRay overwrites the args of a submitter that has no command").Fix("add a command, or remove the args")
		case !own && obj.HoldsNoRay(container.Image):
			report.At(path.Child("image"), "KubeRay runs the Ray CLI in this container, and %s has none", check.Quote(container.Image)).Fix("use the head's image")
		}
	},
}
