package startparams

import (
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

var startparamsUnknownOption = check.Rule{
	ID:       "startparams-unknown-option",
	Severity: finding.Error,
	Summary:  "`ray start` has no such option in this Ray version. After 2.54, or for an unknown version, this is a warning.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, p := range s.Options {
				switch o, known := rayStartOptions[p.Key]; {
				case !known:
					// No release spells an option with underscores, capitals or its dashes.
					respelt := facts.Has(rayStartOptions, strings.TrimLeft(strings.ReplaceAll(strings.ToLower(p.Key), "_", "-"), "-"))
					report.At(s.ParamPath(p.Key), "`ray start` has no option %s, so the container exits", check.Quote(p.Key)).
						Fix("%s", report.DidYouMean(p.Key, maps.Keys(rayStartOptions), "remove it; see `ray start --help`")).
						WarnIf(!respelt && (obj.RayMayBeNewer() || obj.Ray().Before(platform.RayTwo) || strings.ContainsAny(p.Key, " =$")))
				case p.Key == "no-redirect-output" && obj.Ray().Before(platform.NewestCheckedRay):
					report.At(s.ParamPath(p.Key), "`ray start` lists this option but fails on it up to Ray 2.52, so the container exits").
						Fix("remove it, and set RAY_LOG_TO_STDERR=1").WarnIf(obj.Ray().Before(platform.OldestCheckedRay) || obj.Ray().AtLeast(platform.RayNoRedirectOutputWorks))
				case o.removed && obj.Ray().AtLeast(platform.AfterOldestCheckedRay):
					report.At(s.ParamPath(p.Key), "%s was removed from `ray start` between Ray 2.39 and 2.52, and the container exits without it", p.Key).
						Fix("remove it").WarnIf(obj.Ray().Before(platform.MiddleCheckedRay))
				case o.recent && obj.Ray().Before(platform.AfterOldestCheckedRay) || p.Key == "labels-file" && obj.Ray().Before(platform.RayLabelsFile):
					report.At(s.ParamPath(p.Key), "%s is newer than Ray %s, so the container exits", p.Key, obj.Ray()).
						Fix("remove it, or use a newer Ray").WarnIf(p.Key != "labels-file")
				}
			}
		}
	},
}

var startparamsValue = check.Rule{
	ID:       "startparams-value",
	Severity: finding.Error,
	Summary:  "An option's value has the wrong type. Values with $VAR are not judged.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, p := range s.Options {
				if o, known := rayStartOptions[p.Key]; known && (p.Known || p.Bare) {
					if want := o.wants(p); want != "" {
						reportValue(report, s, p, want)
					}
				}
			}
			if p, _ := s.Option("include-log-monitor"); strings.EqualFold(p.Written, "true") {
				report.At(s.ParamPath(p.Key), "KubeRay passes %s without its value, so `ray start` exits", p.Key).Fix(`write "1"`).Without(platform.LogMonitorTakesBoolean).Repair("1")
			} else if strings.EqualFold(p.Written, "false") {
				report.At(s.ParamPath(p.Key), "KubeRay leaves %s out, so the log monitor stays on", p.Key).Fix(`write "0"`).WarnIf(true).Without(platform.LogMonitorTakesBoolean).Repair("0")
			}
			// A worker drops its temp-dir, unless that is empty.
			if p, _ := s.Option("temp-dir"); p.Known && (s.Worker == nil || p.Value == "") && !path.IsAbs(p.Value) {
				reportValue(report, s, p, "an absolute path")
			}
		}
	},
}

func reportValue(report *check.Reporter, s facts.Start, p facts.Option, want string) {
	n := report.At(s.ParamPath(p.Key), "%s takes %s, not %s, so `ray start` exits", p.Key, want, check.Quote(p.Written)).Fix("write %s", want)
	// Workers run no dashboard, and a text option with no value takes the next option for one.
	_, whole := facts.PythonInt(p.Value)
	n.WarnIf(s.Worker != nil && p.Key == "dashboard-port" && whole || rayStartOptions[p.Key].kind == textOption && p.Bare)
	if rayStartOptions[p.Key].kind != intOption {
		return
	}
	// A Kubernetes quantity such as 1000m or 2Gi has one meaning, if it is whole.
	if amount, err := quantity.Parse(p.Value); err == nil && amount.Sign() > 0 {
		if number := amount.Value(); amount.Cmp(*resource.NewQuantity(number, resource.DecimalSI)) == 0 {
			n.Fix("write \"%d\"", number).Repair(strconv.FormatInt(number, 10))
		}
	}
}

// wants says what the option takes, if that is not what it got.
func (o option) wants(p facts.Option) string {
	number, whole := facts.PythonInt(p.Value)
	among := func(words ...string) bool { return slices.Contains(words, strings.ToLower(p.Value)) }
	switch {
	case o.kind == switchOption && !p.Bare:
		return `"true" or "false"`
	case o.kind == intOption && (!whole || number < 0):
		return "a whole number, 0 or more"
	case o.kind == portOption && (!whole || number < 0 || number > math.MaxUint16):
		return "a port number"
	case o.kind == floatOption:
		if _, err := strconv.ParseFloat(p.Value, 64); err != nil {
			return "a number"
		}
	case o.kind == boolOption && !facts.PythonBoolean(p.Value):
		return `"true" or "false"`
	case o.kind == choiceOption && !among(o.choices...):
		return "one of " + strings.Join(o.choices, ", ")
	case o.kind == jsonOption && p.Bare:
		return "a JSON object"
	case o.kind == textOption && p.Bare:
		return "a value that KubeRay passes on"
	}
	return ""
}

var startparamsHeadOnly = check.Rule{
	ID:       "startparams-head-only",
	Severity: finding.Error,
	Summary:  "A worker group has an option that only the head takes.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts()[1:] {
			for _, p := range s.Options {
				if rayStartOptions[p.Key].headOnly {
					report.At(s.ParamPath(p.Key), "%s is for the head only, so `ray start` fails on these workers", p.Key).Fix("remove it from the worker group")
				}
			}
		}
	},
}

var startparamsBlockIgnored = check.Rule{
	ID:       "startparams-block-ignored",
	Severity: finding.Warning,
	Summary:  "KubeRay always passes --block, whatever rayStartParams says.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			written, set := s.Params["block"]
			if !set || s.Mode == facts.ParamsUnused || !slices.Contains([]string{"false", "0", "no", "off"}, strings.ToLower(written)) {
				continue
			}
			report.At(s.ParamPath("block"), "KubeRay passes --block all the same, so `ray start` never returns and nothing after it runs").
				Fix("remove it; a program that runs beside Ray needs `ray start` in the background, or a container of its own")
		}
	},
}

var startparamsIsolationOff = check.Rule{
	ID:       "startparams-isolation-off",
	Severity: finding.Error,
	Summary:  "A cgroup path and reserved system resources need enable-resource-isolation.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, p := range s.Options {
				if p.Key != "cgroup-path" && p.Key != "system-reserved-cpu" && p.Key != "system-reserved-memory" {
					continue
				}
				_, on := s.Option("enable-resource-isolation")
				number, err := strconv.ParseFloat(p.Value, 64)
				if unset := p.Written == "" || p.Key != "cgroup-path" && err == nil && number == 0; !on && !unset && !obj.Ray().Before(platform.AfterOldestCheckedRay) {
					report.At(s.ParamPath(p.Key), "%s is set without resource isolation, so `ray start` exits", p.Key).
						Fix(`add enable-resource-isolation: "true", or remove it`).WarnIf(!p.Known || obj.RayMayBeNewer() || obj.Ray().Before(platform.MiddleCheckedRay))
				}
			}
		}
	},
}

// The value is left out of the message, since it may be a password.
var startparamsShellSplit = check.Rule{
	ID:       "startparams-shell-split",
	Severity: finding.Error,
	Summary:  "KubeRay passes values to bash unquoted, and this one does not survive that.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, p := range s.Options {
				if p.Broken && rayStartOptions[p.Key].kind != jsonOption {
					report.At(s.ParamPath(p.Key), "the value goes unquoted into bash, which splits it or cannot parse it, so `ray start` fails").
						Fix(`put single quotes inside the string: "'a b'"`).WarnIf(strings.Contains(p.Written, "{"))
				}
			}
		}
	},
}

// A bound-to-loopback dashboard passes the probes, but nothing outside the pod can reach it.
var startparamsDashboardUnreachable = check.Rule{
	ID:       "startparams-dashboard-unreachable",
	Severity: finding.Warning,
	Summary:  "The dashboard is off, or bound to loopback.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Starts()[0]
		if obj.DashboardOff() {
			report.At(head.ParamPath("include-dashboard"), "without the dashboard there is no API for jobs, Serve or KubeRay's probes").Fix("remove include-dashboard")
		}
		// A second container may be a proxy in front of the dashboard.
		if p, _ := head.Option("dashboard-host"); facts.Loopback(p.Value) && len(head.Template.Spec.Containers) == 1 {
			report.At(head.ParamPath("dashboard-host"), "the dashboard listens only on %s, so neither KubeRay nor a submitter can reach it", check.Quote(p.Value)).
				Fix("remove dashboard-host, which KubeRay sets to 0.0.0.0")
		}
	},
}
