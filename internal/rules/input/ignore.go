package input

import (
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// Its Check is set by KnowingEachOther, since no family sees the rules of another.
var ignoreUnknownRule = check.Rule{
	ID:       "ignore-unknown-rule",
	Severity: finding.Warning,
	Summary:  "The annotation raygate.io/ignore names a rule that does not exist.",
}

// KnowingEachOther returns the list of all families, with the one rule made ready that needs the ids of all.
func KnowingEachOther(all []check.Family) []check.Family {
	const annotation = "raygate.io/ignore"
	var builtIn []string
	var own *check.Rule
	for _, family := range all {
		for i, rule := range family.Rules {
			if builtIn = append(builtIn, rule.ID); rule.ID == ignoreUnknownRule.ID {
				own = &family.Rules[i]
			}
		}
	}
	own.Check = func(obj *facts.Object, report *check.Reporter) {
		listed := obj.Meta.Annotations[annotation]
		if listed == "" {
			return
		}
		known := slices.Clone(builtIn)
		for _, rule := range obj.Policy().Custom {
			known = append(known, rule.ID)
		}
		for id := range strings.SplitSeq(listed, ",") {
			if id = strings.TrimSpace(id); id != "" && !report.Full() && !slices.Contains(known, id) {
				fix := "separate the ids with commas"
				if !strings.ContainsAny(id, " ;\n") {
					fix = report.DidYouMean(id, slices.Values(known), "use an id that `raygate rules` lists")
				}
				report.At(finding.Path("metadata.annotations").Key(annotation), "%s is not the id of a rule, so it silences nothing", check.Quote(id)).Fix("%s", fix)
			}
		}
	}
	return all
}
