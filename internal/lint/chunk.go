package lint

import (
	"cmp"
	"fmt"
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// result is what one chunk adds to a report.
type result struct {
	findings  []report.Finding
	passed    []report.Subject
	unchecked []manifest.Gap
	skipped   manifest.Skip
	// The counts are as in report.Report.
	objects, rayUnknown, unknownValues, needWebhook int
}

// Relevant spares parsing the many documents of a repository that cannot matter.
func Relevant(c *manifest.Chunk) bool {
	return !c.Source.Found || c.Mentions(workload.APIGroup, "Ray", manifest.RayChart, "rayproject/ray", "additionalWorkerGroups") ||
		c.Mentions(reportedKinds...) || c.Mentions("\nhead:") && c.Mentions("\nworker:")
}

func (l *Linter) checkChunk(c *manifest.Chunk) result {
	if !Relevant(c) {
		return result{}
	}
	var res result
	doc := c.Parse()
	l.checkDocument(doc, &res)
	if len(res.findings) > 0 && c.Source.ListedAsPatch() {
		if res = (result{}); manifest.AboutRay(c.Raw) {
			res.skipped, res.unchecked = manifest.Patch, []manifest.Gap{{File: c.Source.Name, Line: c.Line + 1, Reason: manifest.PatchReason}}
		}
	}
	slices.SortStableFunc(res.findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return res
}

func (l *Linter) checkDocument(doc *manifest.Document, res *result) {
	first := len(res.findings)
	if res.skipped = cmp.Or(res.skipped, doc.Skipped); doc.Unchecked != nil {
		res.note(doc, *doc.Unchecked)
	}
	if doc.Fault != nil {
		res.findings = append(res.findings, l.faultFinding(doc)...)
	}
	for _, o := range doc.Objects {
		switch {
		case o.IsRay():
			l.checkObject(o, res)
		case o.InWrongGroup():
			res.findings = append(res.findings, l.wrongGroupFinding(o)...)
		default:
			res.findings = append(res.findings, l.standInFinding(o)...)
			if gap := o.Gap(); gap != nil {
				res.note(doc, *gap)
			}
		}
	}
	for _, inner := range doc.Embedded() {
		l.checkDocument(inner, res)
	}
	if doc.Otherwise != nil {
		l.keepUnconditional(doc, res, first)
	}
}

// note adds a gap. The lines of what was rendered are those of no file.
func (res *result) note(doc *manifest.Document, gap manifest.Gap) {
	if origin := doc.Source.Origin; origin != nil {
		gap.File, gap.Line = origin.Trace(doc, nil, manifest.Spot{}).File, 0
	}
	res.unchecked = append(res.unchecked, gap)
}

func (l *Linter) checkObject(o *manifest.Object, res *result) {
	j := l.judge(o, l.NoMutate)
	subject, findings := subjectOf(o.Document, o.Kind, j.Namespace, j.Name), j.InMode()
	if res.unknownValues += j.unknowns; j.RayUnknown {
		res.rayUnknown++
	}
	if j.gap != nil {
		res.unchecked = append(res.unchecked, *j.gap)
	}
	if l.needsWebhook(o, j.Verdict) {
		res.needWebhook++
	}
	if res.objects++; len(findings) == 0 {
		res.passed = append(res.passed, subject)
	}
	res.findings = append(res.findings, place(o, subject, findings)...)
}

// keepUnconditional drops those of a template's findings, from the first on, that depend on its conditions.
func (l *Linter) keepUnconditional(doc *manifest.Document, res *result, first int) {
	type spot struct {
		rule         string
		line, column int
	}
	var otherwise result
	l.checkDocument(doc.Otherwise, &otherwise)
	both := map[spot]bool{}
	for _, f := range otherwise.findings {
		both[spot{f.Rule, f.Line, f.Column}] = true
	}
	kept := slices.DeleteFunc(res.findings[first:], func(f report.Finding) bool { return !both[spot{f.Rule, f.Line, f.Column}] })
	res.findings = res.findings[:first+len(kept)]
	if i := slices.IndexFunc(doc.Objects, (*manifest.Object).IsRay); i >= 0 {
		res.note(doc, manifest.Gap{
			File: doc.Source.Name, Line: doc.Objects[i].Locate("", false).Line,
			Reason: "what depends on the template's conditions is not checked; pipe the rendered manifest to raygate",
		})
	}
}

func (l *Linter) wrongGroupFinding(o *manifest.Object) []report.Finding {
	f := finding.Finding{
		Rule: check.UnknownKind, Severity: finding.Error, Field: "apiVersion", Fix: "use ray.io/v1",
		Message: fmt.Sprintf("KubeRay serves %s in the API group %s, not as %s, so the object cannot be created", o.Kind, workload.APIGroup, finding.Quote(o.APIVersion)),
	}
	subject := writtenSubject(o)
	return place(o, subject, l.decide(subject, ignoredRules(o), f))
}
