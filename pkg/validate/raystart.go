package validate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/workload"
)

// startMode says how a group's rayStartParams reach `ray start`.
type startMode int

const (
	// throughShell is the usual way: KubeRay writes them, unquoted, as --key=value into a line for bash.
	throughShell startMode = iota
	// throughVariable is a custom command that expands KubeRay's line without eval, so that quotes stay quotes.
	throughVariable
	// unused is a custom command that starts Ray by itself.
	unused
)

// start is a group with its `ray start` options.
type start struct {
	workload.Group
	mode startMode
	// command is the Ray container's own command and arguments, joined as KubeRay joins them.
	command string
	// overwritten says that KubeRay leaves that command alone.
	overwritten bool
	// params is sorted by key. It leaves out what never reaches `ray start`.
	params []param
	// custom is the resources option, where it can be told.
	custom demand
}

// param is one entry of rayStartParams.
type param struct {
	key, written string
	// value is what `ray start` gets, if known says that it can be told.
	value string
	known bool
	// bare is for "true", which KubeRay passes as --key alone.
	bare bool
	// broken says that bash splits the option, or cannot parse it.
	broken bool
}

func (c *check) rayStarts() []start {
	return c.starts.get(func() []start {
		starts := make([]start, len(c.Groups()))
		for i, g := range c.Groups() {
			starts[i] = c.startOf(g)
		}
		return starts
	})
}

func (c *check) startOf(g workload.Group) start {
	s := start{Group: g}
	if ray := g.Ray(); ray != nil {
		s.command = strings.Join(slices.Concat(ray.Command, ray.Args), " ")
	}
	s.overwritten = strings.Contains(s.command, "ray start") ||
		strings.EqualFold(c.Passed.Annotations[utils.RayOverwriteContainerCmdAnnotationKey], "true") ||
		strings.EqualFold(g.Template.Annotations[utils.RayOverwriteContainerCmdAnnotationKey], "true")
	switch {
	case !s.overwritten:
	case !strings.Contains(s.command, utils.KUBERAY_GEN_RAY_START_CMD):
		s.mode = unused
		return s
	case !evaluates(s.command):
		s.mode = throughVariable
	}
	for key, written := range sorted(g.Params) {
		// KubeRay sets these itself, whatever is written.
		if key == "block" || key == "no-monitor" && g.Worker == nil && c.Cluster.Autoscaling() {
			continue
		}
		if p, passed := c.readParam(key, written, s.mode); passed {
			s.params = append(s.params, p)
		}
	}
	if p, set := s.param("resources"); set {
		s.custom = readResources(g, p)
	}
	return s
}

// evaluates reports whether a command gives KubeRay's generated line to a shell to parse.
func evaluates(command string) bool {
	const name = utils.KUBERAY_GEN_RAY_START_CMD
	return slices.ContainsFunc([]string{"eval", "$(" + name + ")", `-c "$` + name, `-c "${` + name, "| bash", "| sh"},
		func(sign string) bool { return strings.Contains(command, sign) })
}

// kubeletVariable matches $(NAME), which the kubelet replaces before bash sees any quotes around it.
var kubeletVariable = regexp.MustCompile(`\$\(\w+\)`)

func (c *check) readParam(key, written string, mode startMode) (param, bool) {
	p := param{key: key, written: written}
	takesBoolean := key == "log-color" || key == "include-dashboard" || key == "include-log-monitor"
	switch {
	case !takesBoolean && strings.EqualFold(written, "false"):
		return p, false
	case !takesBoolean && strings.EqualFold(written, "true"):
		p.bare = true
	case shell.Plain(written):
		p.value, p.known = written, true
	case kubeletVariable.MatchString(written):
	case mode == throughShell && c.mayParse(written):
		p.readShell()
	}
	return p, true
}

func (p *param) readShell() {
	args := shell.Split("--option=" + p.written + " --next")
	if args.Unjudged {
		return
	}
	// Further options may ride along in a value, which works, but a word that is not one is refused.
	p.broken = len(args.Words) < 2 || args.Operator != "" || args.Words[0].Braces ||
		!args.Words[1].Dynamic && !strings.HasPrefix(args.Words[1].Text, "--")
	if !p.broken && !args.Words[0].Dynamic {
		p.value, p.known = strings.TrimPrefix(args.Words[0].Text, "--option="), true
	}
}

func (s start) param(key string) (param, bool) {
	for i := range s.params {
		if s.params[i].key == key {
			return s.params[i], true
		}
	}
	return param{}, false
}

// number returns an option's value, if that is known and a whole number.
func (s start) number(key string) (int64, bool) {
	p, _ := s.param(key)
	return pythonInt(p.value)
}

// refusesInt reports whether `ray start` itself refuses an option that must be a whole number.
func (s start) refusesInt(key string) bool {
	p, _ := s.param(key)
	_, ok := pythonInt(p.value)
	return p.broken || p.bare || p.known && !ok
}

// pythonInt reads a number as Python's int does: with spaces around it, and single underscores between digits.
func pythonInt(text string) (int64, bool) {
	text = strings.TrimSpace(text)
	digits := strings.TrimLeft(text, "+-")
	if digits == "" || len(text)-len(digits) > 1 || strings.Trim(digits, "0123456789_") != "" ||
		strings.Trim(digits, "_") != digits || strings.Contains(digits, "__") {
		return 0, false
	}
	// On overflow this gives the largest int64, which serves as well.
	number, _ := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	return number, true
}
