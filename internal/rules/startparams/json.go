package startparams

import (
	"maps"
	"math"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// `resources` has two readers. `ray start` gets it through bash. The autoscaler takes it from the RayCluster,
// drops its first and last character and every backslash, and wants whole numbers.

func jsonObject(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '{' && value.IsValid(jsontext.AllowDuplicateNames(true))
}

func autoscalerReads(written string) bool {
	var amounts map[string]int64
	return len(written) >= 2 &&
		json.Unmarshal([]byte(strings.ReplaceAll(written[1:len(written)-1], `\`, "")), &amounts, jsontext.AllowDuplicateNames(true)) == nil
}

var startparamsJSONQuoting = check.Rule{
	ID:       "startparams-json-quoting",
	Severity: finding.Error,
	Summary:  "resources and system-config must still be JSON after bash has removed one level of quotes.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, key := range []string{"resources", "system-config"} {
				p, _ := s.Option(key)
				if key == "resources" && s.CustomResources != nil || !p.Broken && (!p.Known || jsonObject(p.Value)) {
					continue
				}
				requote(report.At(s.ParamPath(key), "after bash has read it, %s is not a JSON object, so `ray start` exits", check.Quote(p.Written)), p.Written)
			}
		}
	},
}

var autoscalerResourcesQuoting = check.Rule{
	ID:       "autoscaler-resources-quoting",
	Severity: finding.Error,
	Summary:  "The autoscaler reads the resources option in its own way, and cannot read this one.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			written, set := s.Params["resources"]
			// The group's own resources field wins, and a value that `ray start` refuses has been reported.
			if !set || len(s.Resources) > 0 || autoscalerReads(written) {
				continue
			}
			p, _ := s.Option("resources")
			if s.CustomResources == nil && (p.Known || p.Broken || p.Bare) || !whole(s.CustomResources) {
				continue
			}
			f := report.At(s.ParamPath("resources"), "the autoscaler wants whole numbers in JSON with one quote at each end, and crashes on %s", check.Quote(written))
			requote(f, written).WarnIf(obj.CustomAutoscaler())
		}
	},
}

func whole(d facts.Resources) bool {
	for _, amount := range d {
		if amount != math.Trunc(amount) {
			return false
		}
	}
	return true
}

// requote offers the JSON that was meant in single quotes, which both readers accept.
func requote(f *check.Finding, written string) *check.Finding {
	bare := strings.Trim(strings.TrimSpace(written), `'"`)
	for _, text := range []string{bare, strings.ReplaceAll(bare, `\"`, `"`), strings.ReplaceAll(bare, `\\"`, `"`)} {
		value := jsontext.Value(text)
		if !jsonObject(text) || strings.ContainsAny(text, "'$`\\\n") || value.Format(jsontext.CanonicalizeRawFloats(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)) != nil {
			continue
		}
		return f.Fix("keep single quotes around the JSON, inside the string: %s", check.Quote("'"+string(value)+"'")).Repair("'" + string(value) + "'")
	}
	return f.Fix(`keep single quotes around the JSON, inside the string: "'{\"name\": 1}'"`)
}

// Bash does not look for quotes in what a variable expands to.
var startparamsMissingEval = check.Rule{
	ID:       "startparams-missing-eval",
	Severity: finding.Warning,
	Summary:  "A custom command expands $KUBERAY_GEN_RAY_START_CMD without eval, and the options need a shell.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if s.Mode != facts.ThroughVariable {
				continue
			}
			quoted := ""
			if i := slices.IndexFunc(s.Options, func(p facts.Option) bool {
				return strings.ContainsAny(p.Written, "'\\ ") || strings.HasPrefix(p.Written, `"`) || strings.Contains(p.Written, "$") && !strings.Contains(p.Written, "$(")
			}); i >= 0 {
				quoted = s.Options[i].Key
			} else if facts.HasAccelerator(s.Group) || slices.ContainsFunc(slices.Collect(maps.Keys(s.Resources)), customResource) {
				quoted = "resources"
			}
			if quoted != "" {
				report.At(s.CommandPath(), "without eval, the quotes and variables in %s reach `ray start` as they are, which breaks it", check.Quote(quoted)).
					Fix(`run eval "$%s"`, utils.KUBERAY_GEN_RAY_START_CMD)
			}
		}
	},
}
