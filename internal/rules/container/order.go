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

// These rules follow what runs before, after and beside `ray start`.

// needsCluster lists the commands that fail, or wait, unless Ray is running.
var needsCluster = [][]string{
	{"serve", "deploy"}, {"serve", "status"}, {"serve", "start"}, {"serve", "config"}, {"serve", "run"},
	{"ray", "job"}, {"ray", "status"}, {"ray", "health-check"}, {"ray", "list"}, {"ray", "summary"}, {"ray", "memory"},
}

// servers lists the commands that do not return. The idle loops are container-command's.
var servers = [][]string{
	{"jupyter", "lab"}, {"jupyter", "notebook"}, {"jupyter", "server"}, {"jupyter-lab"}, {"jupyter-notebook"}, {"code-server"},
	{"vllm", "serve"}, {"uvicorn"}, {"tensorboard"}, {"sshd", "-D"}, {"streamlit", "run"}, {"python", "-m", "http.server"}, {"python3", "-m", "http.server"},
}

// housekeeping lists what people put after a program for when it ends.
var housekeeping = []string{"echo", "printf", "exit", "sleep", "tail", "wait", "kill", "pkill", "rm", "cp", "cat", "touch", "true", "false", ":", "date", "sync"}

// among returns the entry of a list that a command starts with, as text, or "".
func among(c shell.Step, list [][]string) string {
	if c.Is("nohup") && len(c.Words) > 1 {
		c.Words = c.Words[1:]
	}
	for _, words := range list {
		if c.Is(words...) {
			return strings.Join(words, " ")
		}
	}
	return ""
}

// callsOwnCluster names a command that needs the pod's own cluster. One that is given an address may mean another.
func callsOwnCluster(c shell.Step) string {
	for i, word := range c.Words {
		option, address, joined := strings.Cut(word.Text, "=")
		if option != "--address" && option != "-a" {
			continue
		}
		if !joined && i+1 < len(c.Words) {
			address = c.Words[i+1].Text
		}
		if address != "auto" && !strings.Contains(address, "localhost") && !strings.Contains(address, "127.0.0.1") {
			return ""
		}
	}
	return among(c, needsCluster)
}

// startsRay reports whether a command is `ray start` or KubeRay's line for it, and whether it stays in the foreground.
func startsRay(c shell.Step) (starts, blocks bool) {
	if c.Is("exec") && len(c.Words) > 1 {
		c.Words = c.Words[1:]
	}
	if c.Is("ray", "start") {
		return true, !c.Background && slices.ContainsFunc(c.Words, func(w shell.Word) bool { return w.Text == "--block" })
	}
	generated := func(w shell.Word) bool { return slices.Contains(w.Variables, utils.KUBERAY_GEN_RAY_START_CMD) }
	starts = generated(c.Words[0]) || (c.Is("eval") || c.Is("bash") || c.Is("sh")) && slices.ContainsFunc(c.Words, generated)
	return starts, starts && !c.Background && !slices.ContainsFunc(c.Words, func(w shell.Word) bool { return strings.Contains(w.Text, "&") })
}

// Unless it leaves the command alone, KubeRay runs `COMMAND && ray start --block`.
var containerCommandOrder = check.Rule{
	ID:       "container-command-order",
	Severity: finding.Warning,
	Summary:  "A custom command needs Ray before it has started, keeps it from starting, or comes after a `ray start` that never returns.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		starts := obj.Starts()
		for i := range starts {
			if s := &starts[i]; s.Command != "" && budget.Allows(s.Command) {
				if fault, fix := orderFault(s); fault != "" {
					report.At(s.CommandPath(), "%s", fault).Fix("%s", fix)
				}
			}
		}
	},
}

const inBackground = "run it in the background, as in `(COMMAND &)`, after a loop that waits for `ray health-check`"

func orderFault(s *facts.Start) (fault, fix string) {
	script := s.Command + " && ray start --block"
	if ray := s.Ray(); s.Overwritten {
		script = shell.ScriptOf(slices.Concat(ray.Command, ray.Args))
	} else if strings.Contains(s.Command, utils.KUBERAY_GEN_RAY_START_CMD) {
		return "", ""
	}
	commands := shell.Steps(script)
	start := slices.IndexFunc(commands, func(c shell.Step) bool { starts, _ := startsRay(c); return starts })
	if start < 0 {
		if !s.Overwritten && commands != nil && strings.Contains(s.Command, "#") {
			return "the command ends in a comment, which swallows the `&& ray start` that KubeRay appends", "remove the comment"
		}
		return "", ""
	}
	for _, c := range commands[:start] {
		switch name := among(c, servers); {
		case c.Background || c.Guarded:
		case name != "":
			return "`" + name + "` does not return, so the `ray start` after it never runs", "run it in the background, as in `(COMMAND &)`, or in a container of its own"
		case c.Is("exec") && len(c.Words) > 1 && !strings.Contains(script, "("):
			return "`exec` replaces the shell, so the `ray start` after it never runs", "remove exec"
		// On a worker the head is running, though not its own dashboard or Serve.
		case callsOwnCluster(c) != "" && (s.Worker == nil || c.Is("serve", "run")):
			return "`" + callsOwnCluster(c) + "` runs before `ray start`, when the pod is in no cluster yet, so it fails or hangs", inBackground
		}
	}
	return faultAfter(s, script, commands[start], commands[start+1:])
}

func faultAfter(s *facts.Start, script string, start shell.Step, rest []shell.Step) (fault, fix string) {
	_, blocks := startsRay(start)
	own := start.Is("ray", "start")
	// A script may cut --block out of KubeRay's line, and a block that is set to false has a rule of its own.
	edited := !own && (strings.Contains(script, "block") || strings.EqualFold(s.Params["block"], "false"))
	if start.Guarded || start.Looped || edited || len(rest) == 0 {
		return "", ""
	}
	tidies := func(c shell.Step) bool {
		return c.Guarded || c.Is("ray", "stop") || slices.Contains(housekeeping, c.Words[0].Text)
	}
	if i := slices.IndexFunc(rest, func(c shell.Step) bool { return !tidies(c) }); blocks && i >= 0 {
		return "`ray start` has --block and does not return, so the commands after it never run", "end the start command in `&`, and the script in `wait`"
	}
	returns := func(c shell.Step) bool {
		return !c.Looped && (c.Is("echo") || c.Is("serve", "deploy") || c.Is("serve", "status") || c.Is("ray", "status"))
	}
	dynamic := slices.ContainsFunc(start.Words, func(w shell.Word) bool { return w.Dynamic && !strings.HasPrefix(w.Text, "--") })
	if own && !blocks && !start.Background && !dynamic && !slices.ContainsFunc(rest, func(c shell.Step) bool { return !returns(c) }) {
		return "`ray start` has no --block and the commands after it all return, so the container exits", "end the script in `sleep infinity`"
	}
	return "", ""
}

// The kubelet starts a postStart hook together with the container, and kills the container if the hook fails.
var containerRunsTooSoon = check.Rule{
	ID:       "container-runs-too-soon",
	Severity: finding.Warning,
	Summary:  "An init container or a postStart hook of the head needs Ray before it has started.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		commandsOf := func(argv []string) []shell.Step {
			if script := shell.ScriptOf(argv); (strings.Contains(script, "ray ") || strings.Contains(script, "serve ")) && budget.Allows(script) {
				return shell.Steps(script)
			}
			return nil
		}
		head := obj.Cluster.Head()
		for i := range head.Template.Spec.InitContainers {
			c := &head.Template.Spec.InitContainers[i]
			if c.RestartPolicy != nil || facts.VariableOf(c, utils.RAY_ADDRESS).Set() {
				continue
			}
			if name := firstCall(commandsOf(slices.Concat(c.Command, c.Args)), false); name != "" {
				report.At(head.Path.Child("template.spec.initContainers").Index(i), "init container %s runs `%s`, but Ray starts only once it has succeeded, so the head never starts", check.Quote(c.Name), name).
					Fix("move it to a sidecar, or to a RayJob")
			}
		}
		if ray := head.Ray(); ray != nil && ray.Lifecycle != nil && ray.Lifecycle.PostStart != nil && ray.Lifecycle.PostStart.Exec != nil {
			if name := firstCall(commandsOf(ray.Lifecycle.PostStart.Exec.Command), true); name != "" {
				report.At(head.RayPath("lifecycle.postStart"), "the hook runs `%s` as the container starts, before Ray is up, and the kubelet kills the container when it fails", name).
					Fix("wait first, as in `until ray health-check; do sleep 2; done`")
			}
		}
	},
}

// firstCall names the first command that needs the cluster before anything has started Ray or, if that helps, waited for it.
func firstCall(commands []shell.Step, waitingHelps bool) string {
	for _, c := range commands {
		if starts, _ := startsRay(c); starts || waitingHelps && (c.Looped || !c.Is("echo") && !c.Is("cd") && !c.Is("set") && callsOwnCluster(c) == "") {
			return ""
		}
		if name := callsOwnCluster(c); name != "" && !c.Background && !c.Guarded && !c.Is("serve", "run") {
			return name
		}
	}
	return ""
}
