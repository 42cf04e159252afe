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
		at := trace(o, manifest.Spot{Field: f.Field, OnKey: f.Rule == check.UnknownField, Line: f.Line, Column: f.Column})
		if key := repeats[f.Field]; key != nil && (f.Rule == check.DuplicateField || f.Rule == check.RepeatedKey) && o.Document.Source.Origin == nil {
			at.Location = o.Document.LocateNode(key)
		} else if at.Inner {
			f.Line = 0
		}
		subject.File, f.Message, f.Fix = at.File, o.Document.Conceal(f.Message), o.Document.Conceal(f.Fix)
		placed[i] = report.Of(subject, f)
		placed[i].Location, placed[i].StableField = at.Location, o.StablePath(f.Field)
		placed[i].Fixable = f.Edit != nil && !o.Document.Source.Stream && !yamledit.Shared(o.Find(f.Edit.Field))
	}
	return placed
}

// trace returns where a spot of an object is written, in a file that the user can edit.
func trace(o *manifest.Object, at manifest.Spot) manifest.Traced {
	if origin := o.Document.Source.Origin; origin != nil {
		return origin.Trace(o.Document, o, at)
	}
	return o.Trace(at)
}

// duplicateFindings has one finding for each key that is repeated, however often.
func duplicateFindings(o *manifest.Object) []finding.Finding {
	if len(o.Duplicates) == 0 {
		return nil
	}
	var findings []finding.Finding
	seen, loses := map[finding.Path]bool{}, map[finding.Path]bool{}
	for _, d := range o.Duplicates {
		loses[d.Field] = loses[d.Field] || !d.Equal
	}
	for _, d := range o.Duplicates {
		if seen[d.Field] {
			continue
		}
		seen[d.Field] = true
		f := finding.Finding{Rule: check.DuplicateField, Severity: finding.Error, Field: d.Field, Fix: "keep one of them"}
		where := fmt.Sprintf(" on line %d", o.Document.LocateNode(d.First).Line)
		if o.Document.Source.Origin != nil {
			where = ""
		}
		if f.Message = fmt.Sprintf("the key %s is already set%s, and that value is lost", finding.Quote(d.Key.Value), where); !loses[d.Field] {
			f.Rule, f.Severity = check.RepeatedKey, finding.Warning
			f.Message = fmt.Sprintf("the key %s is already set%s to the same value, so a change to the first would be lost", finding.Quote(d.Key.Value), where)
		}
		findings = append(findings, f)
	}
	return findings
}
