package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// startsPython matches a command that imports Ray, which takes a second or two on an idle node and several on a busy one.
var startsPython = regexp.MustCompile(`(?:^|[\s/;&|('"])(?:ray (?:health-check|status|list|job|summary)|serve (?:status|config)|import ray)\b`)

var probeTimeout = check.Rule{
	ID:       "probe-timeout",
	Severity: finding.Warning,
	Summary:  "A probe runs the Ray CLI with a timeout that is too short for Python to start.",
	Applies:  facts.OwnsCluster,
	Check: eachProbe(func(_ *facts.Object, report *check.Reporter, p probe) {
		const enough = 4
		if timeout := max(1, p.TimeoutSeconds); timeout < enough && startsPython.MatchString(p.command()) {
			report.At(p.path(), "the probe loads Ray, which takes several seconds on a busy node, and times out after %d s, so %s although Ray is healthy", timeout, p.failure()).
				Fix("set timeoutSeconds to 10 or more, or remove the probe and use KubeRay's").WithAmount("timeout", 0)
		}
	}),
}

var (
	installs = regexp.MustCompile(`\b(?:pip3?|apt|apt-get|conda|mamba|yum|dnf) (?:-\S+ )*install\b`)
	sleeps   = regexp.MustCompile(`\bsleep (\d{1,6})\b`)
)

// Seconds for Ray to start, and for the slower things that a probe may have to wait for. No figure is documented:
// KubeRay's own liveness probe allows over ten minutes.
const (
	rayStarts = 10
	slowStep  = 60
)

var probeTooEarly = check.Rule{
	ID:       "probe-too-early",
	Severity: finding.Warning,
	Summary:  "A startup or liveness probe gives up before Ray, or what runs before it, can have started.",
	Applies:  facts.OwnsCluster,
	Check: eachProbe(func(obj *facts.Object, report *check.Reporter, p probe) {
		if p.kind == readiness || p.kind == liveness && p.start.Ray().StartupProbe != nil {
			return
		}
		endpoints := p.endpoints()
		if endpoints == nil && !startsPython.MatchString(p.command()) {
			return
		}
		needed, what := timeToStart(p.start)
		if needed < slowStep && slices.ContainsFunc(endpoints, func(e endpoint) bool { return obj.Service != nil && isProxy(obj, e) }) {
			needed, what = slowStep, "Serve's proxy, which starts only with the applications,"
		}
		// The first attempt comes up to a period after the delay.
		if allowed := int64(p.InitialDelaySeconds) + int64(cmp.Or(p.PeriodSeconds, 10))*int64(cmp.Or(p.FailureThreshold, 3)); allowed > 0 && allowed < needed {
			report.At(p.path(), "the probe gives up within %d s, and %s may well need longer, so the kubelet restarts the container again and again", allowed, what).
				Fix("raise failureThreshold or initialDelaySeconds, to several minutes in all").WithAmount("early", 0)
		}
	}),
}

// timeToStart returns the seconds that a container needs at least before Ray answers, and what it needs them for.
func timeToStart(s *facts.Start) (seconds int64, what string) {
	before, _, _ := strings.Cut(s.Command, "ray start")
	before, _, _ = strings.Cut(before, utils.KUBERAY_GEN_RAY_START_CMD)
	// What runs in the background holds nothing up.
	if strings.Contains(strings.NewReplacer("&&", "", ">&", "", "&>", "").Replace(before), "&") {
		return rayStarts, "Ray"
	}
	if installs.MatchString(before) {
		return slowStep, "the installation before `ray start`"
	}
	if match := sleeps.FindStringSubmatch(before); match != nil {
		seconds, _ = facts.PythonInt(match[1])
		return seconds + rayStarts, "Ray, which starts after a sleep,"
	}
	return rayStarts, "Ray"
}
