package lint

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

func place(o *manifest.Object, subject report.Subject, findings []finding.Finding) []report.Finding {
	repeats := map[finding.Path]*yaml.Node{}
	for _, d := range slices.Backward(o.Duplicates) {
		repeats[d.Field] = d.Key
	}
	placed := make([]report.Finding, len(findings))
	for i, f := range findings {
		location := o.Locate(f.Field, f.Rule == check.UnknownField)
		if f.Line > 0 {
			if inner, ok := o.LocateEmbedded(f.Field, f.Line, f.Column); ok {
				location, f.Line = inner, 0
			}
		} else if key := repeats[f.Field]; key != nil && f.Rule == check.DuplicateField {
			location = o.Document.LocateNode(key)
		}
		placed[i] = report.Of(subject, f)
		placed[i].Location, placed[i].StableField = location, o.StablePath(f.Field)
		placed[i].Fixable = f.Edit != nil && !o.Document.Source.Stream && !yamledit.Shared(o.Find(f.Edit.Field))
	}
	return placed
}

// duplicateFindings has one finding for each key that is repeated, however often.
func duplicateFindings(o *manifest.Object) []finding.Finding {
	var findings []finding.Finding
	seen := map[finding.Path]bool{}
	for _, d := range o.Duplicates {
		if seen[d.Field] {
			continue
		}
		seen[d.Field] = true
		findings = append(findings, finding.Finding{
			Rule: check.DuplicateField, Severity: finding.Error, Field: d.Field,
			Message: fmt.Sprintf("the key %s is already set on line %d, and that value is lost", finding.Quote(d.Key.Value), o.Document.LocateNode(d.First).Line),
			Fix:     "keep one of them",
		})
	}
	return findings
}
