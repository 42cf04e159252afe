package facts

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// StartMode says how a group's rayStartParams reach `ray start`.
type StartMode int

const (
	// ThroughShell is the usual way: KubeRay writes them, unquoted, as --key=value into a line for bash.
	ThroughShell StartMode = iota
	// ThroughVariable is a custom command that expands KubeRay's line without eval, so that quotes stay quotes.
	ThroughVariable
	// ParamsUnused is a custom command that starts Ray by itself.
	ParamsUnused
)

// Start is a group with its `ray start` options.
type Start struct {
	workload.Group
	Mode StartMode
	// Command is the Ray container's own command and arguments, joined as KubeRay joins them.
	Command string
	// Overwritten says that KubeRay leaves that command alone.
	Overwritten bool
	// Options is sorted by key. It leaves out the rayStartParams that never reach `ray start`.
	Options []Option
	// CustomResources is the resources option, where it can be told.
	CustomResources Resources
}

// Option is one entry of rayStartParams.
type Option struct {
	Key, Written string
	// Value is what `ray start` gets, if Known says that it can be told.
	Value string
	Known bool
	// Bare is for "true", which KubeRay passes as --key alone.
	Bare bool
	// Broken says that bash splits the option, or cannot parse it.
	Broken bool
}

// Starts returns how each group starts Ray, the head first.
func (o *Object) Starts() []Start {
	return o.starts.get(func() []Start {
		var budget shell.Budget
		starts := make([]Start, len(o.Groups()))
		for i, g := range o.Groups() {
			starts[i] = o.startOf(g, &budget)
		}
		return starts
	})
}

func (o *Object) startOf(g workload.Group, budget *shell.Budget) Start {
	s := Start{Group: g}
	if ray := g.Ray(); ray != nil {
		s.Command = strings.Join(slices.Concat(ray.Command, ray.Args), " ")
	}
	s.Overwritten = strings.Contains(s.Command, "ray start") ||
		strings.EqualFold(o.Passed.Annotations[utils.RayOverwriteContainerCmdAnnotationKey], "true") ||
		strings.EqualFold(g.Template.Annotations[utils.RayOverwriteContainerCmdAnnotationKey], "true")
	switch {
	case !s.Overwritten:
	case !strings.Contains(s.Command, utils.KUBERAY_GEN_RAY_START_CMD):
		s.Mode = ParamsUnused
		return s
	case !evaluates(s.Command):
		s.Mode = ThroughVariable
	}
	for key, written := range ordered.Entries(g.Params) {
		// KubeRay sets these itself, whatever is written.
		if key == "block" || key == "no-monitor" && g.Worker == nil && o.Cluster.Autoscaling() {
			continue
		}
		if option, passed := readOption(key, written, s.Mode, budget); passed {
			s.Options = append(s.Options, option)
		}
	}
	if option, set := s.Option("resources"); set {
		s.CustomResources = readCustomResources(g, option)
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

func readOption(key, written string, mode StartMode, budget *shell.Budget) (Option, bool) {
	p := Option{Key: key, Written: written}
	takesBoolean := key == "log-color" || key == "include-dashboard" || key == "include-log-monitor"
	switch {
	case !takesBoolean && strings.EqualFold(written, "false"):
		return p, false
	case !takesBoolean && strings.EqualFold(written, "true"):
		p.Bare = true
	case shell.Plain(written):
		p.Value, p.Known = written, true
	case strings.Contains(written, "$(") && kubeletVariable.MatchString(written):
	case mode == ThroughShell && budget.Allows(written):
		p.readShell()
	}
	return p, true
}

func (p *Option) readShell() {
	args := shell.Split("--option=" + p.Written + " --next")
	if args.Unjudged {
		return
	}
	// Further options may ride along in a value, which works, but a word that is not one is refused.
	p.Broken = len(args.Words) < 2 || args.Operator != "" || args.Words[0].Braces ||
		!args.Words[1].Dynamic && !strings.HasPrefix(args.Words[1].Text, "--")
	if !p.Broken && !args.Words[0].Dynamic {
		p.Value, p.Known = strings.TrimPrefix(args.Words[0].Text, "--option="), true
	}
}

// Option returns an option, and whether it is set.
func (s *Start) Option(key string) (Option, bool) {
	if i, found := sort.Find(len(s.Options), func(i int) int { return strings.Compare(key, s.Options[i].Key) }); found {
		return s.Options[i], true
	}
	return Option{}, false
}

// Number returns an option's value, if that is known and a whole number.
func (s *Start) Number(key string) (int64, bool) {
	p, _ := s.Option(key)
	return PythonInt(p.Value)
}

// Port returns an option's port or its default, and whether that is known.
func (s *Start) Port(key string, byDefault int64) (int64, bool) {
	if _, set := s.Option(key); set {
		return s.Number(key)
	}
	return byDefault, true
}

// RefusesInt reports whether `ray start` itself refuses an option that must be a whole number.
func (s *Start) RefusesInt(key string) bool {
	p, _ := s.Option(key)
	_, ok := PythonInt(p.Value)
	return p.Broken || p.Bare || p.Known && !ok
}

// CommandPath returns the field that holds the Ray container's own command line.
func (s *Start) CommandPath() finding.Path {
	if len(s.Ray().Args) > 0 {
		return s.RayPath("args")
	}
	return s.RayPath("command")
}

// DashboardOff reports whether the head starts without its dashboard.
func (o *Object) DashboardOff() bool {
	p, _ := o.Starts()[0].Option("include-dashboard")
	return slices.Contains([]string{"false", "0", "f", "no", "n", "off"}, strings.ToLower(p.Value))
}

// Loopback reports whether a server that listens on this host is out of reach for other pods.
func Loopback(host string) bool {
	return host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.")
}

// PythonBoolean reports whether Click and Pydantic take a word for a boolean.
func PythonBoolean(word string) bool {
	return slices.Contains([]string{"true", "false", "1", "0", "t", "f", "yes", "no", "y", "n", "on", "off"}, strings.ToLower(word))
}

// PythonInt reads a number as Python's int does: with spaces around it, and single underscores between digits.
func PythonInt(text string) (int64, bool) {
	if text == "" {
		return 0, false
	}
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
