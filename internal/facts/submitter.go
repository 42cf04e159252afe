package facts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

// MaxSearched bounds a search through a container's variables or mounts, so that many searches stay linear.
const MaxSearched = 500

// SelectsCluster reports whether a job has a clusterSelector.
func (o *Object) SelectsCluster() bool { return len(o.Job.ClusterSelector) > 0 }

// Entrypoint returns a job's entrypoint without the white space around it.
func (o *Object) Entrypoint() string { return strings.TrimSpace(o.Job.Entrypoint) }

// EntrypointArguments returns the entrypoint as bash splits it.
func (o *Object) EntrypointArguments() shell.Arguments {
	return o.entrypoint.get(func() shell.Arguments { return shell.Split(o.Entrypoint()) })
}

// SubmitterContainer returns the container in which bash reads the job's command line.
func (o *Object) SubmitterContainer() corev1.Container {
	if template, _ := o.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 {
		return template.Spec.Containers[0]
	}
	return corev1.Container{Image: o.Head().Image}
}

// Expansion describes what the submitter's bash would replace in a word against the user's intent, or is empty.
// A variable that the submitter has is taken to be meant.
func (o *Object) Expansion(word shell.Word) string {
	if word.Runs {
		return "a command in backticks or $( )"
	}
	if len(word.Variables) == 0 {
		return ""
	}
	submitter := o.SubmitterContainer()
	for _, name := range word.Variables {
		given := slices.Contains([]string{utils.RAY_DASHBOARD_ADDRESS, utils.RAY_JOB_SUBMISSION_ID, "HOME"}, name) ||
			slices.ContainsFunc(submitter.Env[:min(len(submitter.Env), MaxSearched)], func(env corev1.EnvVar) bool { return env.Name == name })
		if !given && len(submitter.EnvFrom) == 0 {
			return finding.Quote("$" + name)
		}
	}
	return ""
}

// QuotedExpansion is Expansion for a string inside the JSON that KubeRay passes in double quotes.
func (o *Object) QuotedExpansion(text string, budget *shell.Budget) string {
	if !strings.ContainsAny(text, "$`") || !budget.Allows(text) {
		return ""
	}
	args := shell.Split(strconv.Quote(text))
	if word, ok := args.Single(); ok || len(text) > shell.MaxLength {
		return o.Expansion(word)
	}
	return "a `, $( or ${ that is not closed"
}
