package container

import (
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

// KubeRay runs `COMMAND && ray start …`, unless it leaves the command alone.
var containerCommandSyntax = check.Rule{
	ID:       "container-command-syntax",
	Severity: finding.Error,
	Summary:  "A custom command does not parse once KubeRay has appended `&& ray start`.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		for _, s := range obj.Starts() {
			if s.Overwritten || s.Command == "" {
				continue
			}
			if budget.Allows(s.Command) && shell.Fault(s.Command+" && ray start") != "" {
				report.At(s.CommandPath(), "KubeRay joins the command and its args with spaces and adds `&& ray start`, and bash cannot parse the result").
					Fix("write one line of shell that does not end in ';', '&' or a line break").WarnIf(strings.Contains(s.Command, utils.KUBERAY_GEN_RAY_START_CMD))
			}
		}
	},
}

func blocks(command string) bool {
	return slices.ContainsFunc([]string{"sleep inf", "tail -f", "while true", "while :"}, func(sign string) bool { return strings.Contains(command, sign) })
}

var containerCommand = check.Rule{
	ID:       "container-command",
	Severity: finding.Warning,
	Summary:  "A custom command keeps Ray from starting, or from starting as configured.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		for _, s := range obj.Starts() {
			if s.Ray() == nil || s.Command == "" && !s.Overwritten || !budget.Allows(s.Command) {
				continue
			}
			if fault, fix := commandFault(s); fault != "" {
				report.At(s.CommandPath(), "%s", fault).Fix("%s", fix)
			}
		}
	},
}

func commandFault(s facts.Start) (fault, fix string) {
	_, options, own := strings.Cut(s.Command, "ray start")
	switch generated := strings.Contains(s.Command, utils.KUBERAY_GEN_RAY_START_CMD); {
	case generated && !s.Overwritten:
		return "KubeRay appends its own `ray start` and joins the arguments without their quotes, since the overwrite annotation is missing",
			`annotate the object with ` + utils.RayOverwriteContainerCmdAnnotationKey + `: "true"`
	case generated:
	case own && !strings.Contains(options, "--block") && !strings.ContainsAny(strings.TrimSpace(options), ";&\n$"):
		return "`ray start` returns at once without --block, so the container exits", "add --block"
	case own && s.Worker == nil && !strings.Contains(options, "--head") && !strings.Contains(options, "$"):
		return "the head's `ray start` lacks --head, so no cluster starts", "add --head"
	case own && len(s.Params) > 0:
		return "the command starts Ray by itself, so rayStartParams has no effect", `run eval "$` + utils.KUBERAY_GEN_RAY_START_CMD + `", or empty rayStartParams`
	case own:
	case s.Overwritten && (s.Command == "" || blocks(s.Command)):
		return "the command is left as it is, and does not start Ray", `run eval "$` + utils.KUBERAY_GEN_RAY_START_CMD + `"`
	case s.Overwritten:
	case blocks(s.Command) && !strings.Contains(s.Command, "& "):
		return "KubeRay runs `ray start` after this command, which never ends", "remove the command"
	case losesQuotes(slices.Concat(s.Ray().Command, s.Ray().Args)):
		return "KubeRay joins the command and its args without quotes, so `-c` gets only the first word of the script", "drop the shell and its -c: KubeRay runs the rest in bash"
	}
	return "", ""
}

// losesQuotes reports whether the words are a shell, -c and a script whose first command has arguments.
func losesQuotes(words []string) bool {
	script := words[len(words)-1]
	return len(words) >= 3 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.Contains(words[1], "c") &&
		len(shell.Split(strings.TrimSpace(script)).Words) > 1
}
