package validate

import (
	"path"
	"slices"
	"strconv"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

// In the shell modes an entrypoint is read twice. KubeRay pastes it, unquoted, after `ray job submit --` in
// the submitter's bash. The Ray CLI joins the resulting arguments again, and the cluster's shell runs that.

func (c *check) entrypointText() string { return strings.TrimSpace(c.Job.Entrypoint) }

func (c *check) entrypointPath() finding.Path { return c.Job.Path.Child("entrypoint") }

func (c *check) entrypointArguments() shell.Arguments {
	return c.entrypoint.get(func() shell.Arguments { return shell.Split(c.entrypointText()) })
}

// entrypointFault says why the shell that gets the entrypoint first cannot parse it, or is empty.
func (c *check) entrypointFault() string {
	text, args := c.entrypointText(), c.entrypointArguments()
	switch {
	case args.Fault == "" && args.Operator == "" && !strings.Contains(text, "#"):
		return ""
	case c.Job.SubmissionMode == rayv1.K8sJobMode:
		return shell.Fault("if true ; then ray " + text + " ; fi")
	case c.Job.SubmissionMode == rayv1.SidecarMode:
		return shell.Fault("ray " + text + " ;")
	default:
		return shell.Fault(text)
	}
}

func missingEntrypoint(c *check) {
	if c.entrypointText() == "" {
		c.report(c.entrypointPath(), "the job has no entrypoint, so submission fails once the cluster is up").
			fix("set the command to run, or use InteractiveMode")
	}
}

func entrypointSyntax(c *check) {
	// Linux passes no single argument of this size, and the script is one.
	if len(c.entrypointText()) >= 128<<10 {
		c.report(c.entrypointPath(), "the entrypoint is longer than the 128 KiB that Linux allows, so no shell can be started with it").fix("move the script into a file")
	}
	fault := c.entrypointFault()
	if fault == "" {
		return
	}
	if c.entrypointArguments().Fault == "" && c.Job.ThroughShell() {
		c.report(c.entrypointPath(), "the entrypoint's ending breaks the submitter's script, which goes on after it on the same line").
			fix("end it without ';', '&', a comment or a here-document")
		return
	}
	c.report(c.entrypointPath(), "bash cannot parse the entrypoint: %s", oneLine(fault)).fix("close every quote, and quote ( and )")
}

func entrypointOperator(c *check) {
	operator := c.entrypointArguments().Operator
	if operator == "" || c.entrypointFault() != "" {
		return
	}
	name := q(operator)
	if operator == "\n" {
		name = "a line break"
	}
	n := c.report(c.entrypointPath(), "%s ends the submitted command, so what follows acts in the submitter pod, not on the cluster", name).
		fix("wrap the entrypoint in bash -c \"…\"")
	// These would be read by the cluster's outer shell, before the inner one gets them.
	switch text := c.entrypointText(); {
	case strings.ContainsAny(text, "$`\\") || !strings.Contains(text, " "):
	case !strings.Contains(text, `"`):
		n.repair(`bash -c "` + text + `"`)
	default:
		n.repair("bash -c '" + strings.ReplaceAll(text, "'", `'\''`) + "'")
	}
}

// expansion describes what the submitter's bash would replace in a word against the user's intent, or is empty.
// A variable that the submitter has is taken to be meant.
func (c *check) expansion(word shell.Word) string {
	if word.Runs {
		return "a command in backticks or $( )"
	}
	submitter := c.submitterContainer()
	for _, name := range word.Variables {
		given := slices.Contains([]string{utils.RAY_DASHBOARD_ADDRESS, utils.RAY_JOB_SUBMISSION_ID, "HOME"}, name) ||
			slices.ContainsFunc(submitter.Env[:min(len(submitter.Env), maxEnvSearched)], func(env corev1.EnvVar) bool { return env.Name == name })
		if !given && len(submitter.EnvFrom) == 0 {
			return q("$" + name)
		}
	}
	return ""
}

// maxEnvSearched keeps the search linear on an object built to be slow.
const maxEnvSearched = 500

// quotedExpansion is expansion for a string inside the JSON that KubeRay passes in double quotes.
func (c *check) quotedExpansion(text string) string {
	if !strings.ContainsAny(text, "$`") || !c.mayParse(text) {
		return ""
	}
	args := shell.Split(strconv.Quote(text))
	if word, ok := args.Single(); ok || len(text) > shell.MaxLength {
		return c.expansion(word)
	}
	return "a `, $( or ${ that is not closed"
}

func entrypointExpansion(c *check) {
	for _, word := range c.entrypointArguments().Words {
		if what := c.expansion(word); what != "" {
			c.report(c.entrypointPath(), "the submitter's shell expands %s, without the cluster's environment", what).
				fix("put it in single quotes, or use HTTPMode")
			return
		}
	}
}

func metadataExpansion(c *check) {
	for key, text := range sorted(c.Job.Metadata) {
		if what := c.quotedExpansion(text); what != "" {
			c.report(c.Job.Path.Child("metadata").Key(key), "the submitter's shell expands %s before Ray sees it", what).fix("remove it, or use HTTPMode")
		}
	}
}

// rejoin quotes an argument as the Ray CLI does, with Python's list2cmdline, which was made for Windows: double
// quotes, and only around white space.
func rejoin(argument string) string {
	argument = strings.ReplaceAll(argument, `"`, `\"`)
	if argument == "" || strings.ContainsAny(argument, " \t") {
		return `"` + argument + `"`
	}
	return argument
}

// survivesRejoining spares parsing the usual arguments: plain words, and text that double quotes keep as it is.
func survivesRejoining(argument string) bool {
	return shell.Plain(argument) || strings.Contains(argument, " ") && !strings.ContainsAny(argument, "$`")
}

func entrypointRequoting(c *check) {
	words := c.entrypointArguments().Words
	if len(words) == 1 && strings.Contains(words[0].Text, " ") {
		c.report(c.entrypointPath(), "the whole entrypoint is in quotes, so the cluster looks for a program named %s", q(words[0].Text)).fix("remove the outer quotes")
		return
	}
	for _, word := range words {
		// An escaped operator, or a backslash, shows that the user is writing for the second shell.
		if word.Dynamic || survivesRejoining(word.Text) || strings.Contains(word.Text, `\`) || strings.Trim(word.Text, "&|;<>12") == "" {
			continue
		}
		args := shell.Split(rejoin(word.Text))
		again, single := args.Single()
		if !args.Unjudged && (!single || again.Runs && strings.Contains(word.Text, "`") || !again.Dynamic && again.Text != word.Text) {
			c.report(c.entrypointPath(), "the Ray CLI passes %s on with double quotes or none, so the cluster's shell changes it", q(word.Text)).
				fix("escape its special characters with a backslash inside the quotes, or use HTTPMode")
			return
		}
	}
}

// Ray runs the entrypoint inside working_dir, and inside an archive's single top folder.
func entrypointWorkingDir(c *check) {
	dir, _ := c.jobRuntimeEnv().get("working_dir").data.(string)
	if dir == "" || !strings.Contains(c.Job.Entrypoint, "/") {
		return
	}
	dir, _, _ = strings.Cut(dir, "?")
	top := strings.TrimSuffix(path.Base(dir), ".zip")
	folders := []string{top, path.Clean(dir)}
	if repository, _, ok := strings.Cut(dir, "/archive/"); ok {
		folders = []string{path.Base(repository) + "-" + strings.TrimPrefix(top, "v")}
	}
	words := c.entrypointArguments().Words
	script := slices.IndexFunc(words, func(w shell.Word) bool { return strings.HasSuffix(w.Text, ".py") || strings.HasSuffix(w.Text, ".sh") })
	if script < 0 || path.IsAbs(words[script].Text) {
		return
	}
	for _, folder := range folders {
		if rest, ok := strings.CutPrefix(path.Clean(words[script].Text), folder+"/"); ok {
			c.report(c.entrypointPath(), "the entrypoint already runs inside %s, so %s is probably not found", q(folder), q(words[script].Text)).fix("write %s", q(rest))
			return
		}
	}
}
