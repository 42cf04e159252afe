package lint

import (
	"fmt"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
)

// keyRules find fault with a key, whatever its value.
var keyRules = map[string]bool{validate.DuplicateField: true, "schema-unknown-field": true}

func place(o *manifest.Object, subject report.Subject, findings []finding.Finding) []report.Finding {
	placed := make([]report.Finding, len(findings))
	for i, f := range findings {
		var location manifest.Location
		exact := false
		if f.Line > 0 {
			location, exact = o.LocateEmbedded(f.Field, f.Line, f.Column)
		}
		if exact {
			f.Line = 0
		} else {
			location = o.Locate(f.Field, keyRules[f.Rule])
		}
		placed[i] = report.Of(subject, f)
		placed[i].Location, placed[i].StableField, placed[i].Fixable = location, o.StablePath(f.Field), f.Edit != nil
	}
	return placed
}

// duplicateFindings has one finding for each repeated key. Its field leads to the last repeat, which is the one
// that counts.
func duplicateFindings(o *manifest.Object) []finding.Finding {
	var findings []finding.Finding
	seen := map[finding.Path]bool{}
	for _, d := range o.Duplicates() {
		if seen[d.Field] {
			continue
		}
		seen[d.Field] = true
		findings = append(findings, finding.Finding{
			Rule: validate.DuplicateField, Severity: finding.Error, Field: d.Field,
			Message: fmt.Sprintf("the key %s is already set on line %d, and that value is lost", finding.Quote(d.Key.Value), o.Document.LocateNode(d.First).Line),
			Fix:     "keep one of them",
		})
	}
	return findings
}
