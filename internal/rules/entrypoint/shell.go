package entrypoint

import (
	"path"
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

// In the shell modes an entrypoint is read twice. KubeRay pastes it, unquoted, after `ray job submit --` in
// the submitter's bash. The Ray CLI joins the resulting arguments again, and the cluster's shell runs that.

func entrypointPath(obj *facts.Object) finding.Path { return obj.Job.Path.Child("entrypoint") }

// entrypointFault says why the shell that gets the entrypoint first cannot parse it, or is empty.
func entrypointFault(obj *facts.Object) string {
	text, args := obj.Entrypoint(), obj.EntrypointArguments()
	switch {
	case args.Fault == "" && args.Operator == "" && !strings.Contains(text, "#"):
		return ""
	case obj.Job.SubmissionMode == rayv1.K8sJobMode:
		return shell.Fault("if true ; then ray " + text + " ; fi")
	case obj.Job.SubmissionMode == rayv1.SidecarMode:
		return shell.Fault("ray " + text + " ;")
	default:
		return shell.Fault(text)
	}
}

var entrypointMissing = check.Rule{
	ID:       "entrypoint-missing",
	Severity: finding.Error,
	Summary:  "A job needs an entrypoint, except in InteractiveMode or with a submitter command of its own.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Entrypoint() == "" {
			report.At(entrypointPath(obj), "the job has no entrypoint, so submission fails once the cluster is up").
				Fix("set the command to run, or use InteractiveMode")
		}
	},
}

var entrypointSyntax = check.Rule{
	ID:       "entrypoint-syntax",
	Severity: finding.Error,
	Summary:  "The shell that gets the entrypoint cannot run it.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		// Linux passes no single argument of this size, and the script is one.
		if len(obj.Entrypoint()) >= 128<<10 {
			report.At(entrypointPath(obj), "the entrypoint is longer than the 128 KiB that Linux allows, so no shell can be started with it").Fix("move the script into a file")
		}
		fault := entrypointFault(obj)
		if fault == "" {
			return
		}
		if obj.EntrypointArguments().Fault == "" && obj.Job.ThroughShell() {
			report.At(entrypointPath(obj), "the entrypoint's ending breaks the submitter's script, which goes on after it on the same line").
				Fix("end it without ';', '&', a comment or a here-document").With(platform.SubmitterShell)
			return
		}
		report.At(entrypointPath(obj), "bash cannot parse the entrypoint: %s", check.OneLine(fault)).Fix("close every quote, and quote ( and )")
	},
}

var entrypointShellOperator = check.Rule{
	ID:       "entrypoint-shell-operator",
	Severity: finding.Warning,
	With:     platform.SubmitterShell,
	Summary:  "&&, ;, pipes, redirections and line breaks act in the submitter pod.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		operator := obj.EntrypointArguments().Operator
		if operator == "" || entrypointFault(obj) != "" {
			return
		}
		name := check.Quote(operator)
		if operator == "\n" {
			name = "a line break"
		}
		n := report.At(entrypointPath(obj), "%s ends the submitted command, so what follows acts in the submitter pod, not on the cluster", name).
			Fix("wrap the entrypoint in bash -c \"…\"")
		if text := obj.Entrypoint(); operator == "\n" && continueLines(text) != text {
			n.Fix("end each line that goes on with a backslash, and put nothing after it")
		}
		if repaired := repairOperators(obj.Job.Entrypoint); repaired != "" {
			n.Repair(repaired)
		}
	},
}

var entrypointExpansion = check.Rule{
	ID:       "entrypoint-expansion",
	Severity: finding.Warning,
	With:     platform.SubmitterShell,
	Summary:  "Variables and commands are expanded in the submitter pod.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, word := range obj.EntrypointArguments().Words {
			if what := obj.Expansion(word); what != "" {
				report.At(entrypointPath(obj), "the submitter's shell expands %s, without the cluster's environment", what).
					Fix("%s", expansionFix(obj.Entrypoint(), word))
				return
			}
		}
	},
}

// expansionFix never advises quotes for a word that has some: inside double quotes, single ones protect nothing.
func expansionFix(entrypoint string, word shell.Word) string {
	setsIt := func(name string) bool {
		return strings.Contains(entrypoint, "for "+name+" in ") || slices.ContainsFunc(strings.FieldsFunc(entrypoint, func(r rune) bool {
			return strings.ContainsRune(" \t\n;&\"'", r)
		}), func(field string) bool {
			return strings.HasPrefix(field, name+"=") && !strings.Contains(field, "$"+name) && !strings.Contains(field, "${"+name)
		})
	}
	switch {
	case slices.ContainsFunc(word.Variables[:min(len(word.Variables), 8)], setsIt):
		// The cluster's outer shell would expand it too, before the script sets it.
		return "move the script that sets it into a file, or use HTTPMode"
	case !word.Quoted:
		return "put it in single quotes, or use HTTPMode"
	case word.Runs:
		return "put a backslash before each $ and backtick, or use HTTPMode"
	}
	return "put a backslash before the $, or use HTTPMode"
}

// survivesRejoining spares parsing the usual arguments: plain words, and text that double quotes keep as it is.
func survivesRejoining(argument string) bool {
	return shell.Plain(argument) || strings.Contains(argument, " ") && !strings.ContainsAny(argument, "$`")
}

var entrypointRequoting = check.Rule{
	ID:       "entrypoint-requoting",
	Severity: finding.Warning,
	Summary:  "The Ray CLI does not keep an argument's quotes.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		words := obj.EntrypointArguments().Words
		if len(words) == 1 && strings.Contains(words[0].Text, " ") {
			report.At(entrypointPath(obj), "the whole entrypoint is in quotes, so the cluster looks for a program named %s", check.Quote(words[0].Text)).Fix("remove the outer quotes")
			return
		}
		for _, word := range words {
			// An escaped operator, or a backslash, shows that the user is writing for the second shell.
			if word.Dynamic || survivesRejoining(word.Text) || strings.Contains(word.Text, `\`) || strings.Trim(word.Text, "&|;<>12") == "" {
				continue
			}
			args := shell.Split(shell.Rejoin(word.Text))
			again, single := args.Single()
			if !args.Unjudged && (!single || again.Runs && strings.Contains(word.Text, "`") || !again.Dynamic && again.Text != word.Text) {
				report.At(entrypointPath(obj), "the Ray CLI passes %s on with double quotes or none, so the cluster's shell changes it", check.Quote(word.Text)).
					Fix("escape its special characters with a backslash inside the quotes, or use HTTPMode")
				return
			}
		}
	},
}

// Ray runs the entrypoint inside working_dir, and inside an archive's single top folder.
var entrypointRepeatsWorkingDir = check.Rule{
	ID:       "entrypoint-repeats-working-dir",
	Severity: finding.Warning,
	Summary:  "The entrypoint's script path starts with the working_dir that it runs in.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		dir, _ := obj.JobRuntimeEnv().Get("working_dir").Data.(string)
		if dir == "" || !strings.Contains(obj.Job.Entrypoint, "/") {
			return
		}
		dir, _, _ = strings.Cut(dir, "?")
		top := strings.TrimSuffix(path.Base(dir), ".zip")
		folders := []string{top, path.Clean(dir)}
		if repository, _, ok := strings.Cut(dir, "/archive/"); ok {
			folders = []string{path.Base(repository) + "-" + strings.TrimPrefix(top, "v")}
		}
		words := obj.EntrypointArguments().Words
		script := slices.IndexFunc(words, func(w shell.Word) bool { return strings.HasSuffix(w.Text, ".py") || strings.HasSuffix(w.Text, ".sh") })
		if script < 0 || path.IsAbs(words[script].Text) {
			return
		}
		for _, folder := range folders {
			if rest, ok := strings.CutPrefix(path.Clean(words[script].Text), folder+"/"); ok {
				report.At(entrypointPath(obj), "the entrypoint already runs inside %s, so %s is probably not found", check.Quote(folder), check.Quote(words[script].Text)).Fix("write %s", check.Quote(rest))
				return
			}
		}
	},
}
