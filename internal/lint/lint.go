// Package lint runs the engine over manifests, and places its findings in their files.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// anyText lets through the bytes of a !!binary scalar, as kubectl does.
var anyText = jsontext.AllowInvalidUTF8(true)

// Linter judges manifests. Survey must have seen all the input before anything is judged.
type Linter struct {
	Engine engine.Engine
	// Schema is not needed by Mutate.
	Schema   *schema.Set
	NoMutate bool
	// Namespace is that of the objects which name none. Empty means default.
	Namespace string
	// Cluster, if set, fills the store from a live cluster, given the namespaces of the input's Ray objects.
	Cluster func(namespaces []string) error
	Now     time.Time
}

// result is what one chunk adds to a report.
type result struct {
	findings []report.Finding
	passed   []report.Subject
	objects  int
	skipped  manifest.Skip
	// rayUnknown is as in report.Report.
	rayUnknown int
}

// Check judges the sources. It calls progress, if that is set, as the report grows.
func (l *Linter) Check(sources []*manifest.Source, progress func(*report.Report)) (*report.Report, error) {
	r := &report.Report{Platform: (*state.Store)(l.Engine.Store).Snapshot().Targets(l.Engine.Policy)}
	var current, skipped *manifest.Source
	err := manifest.Each(sources, l.checkChunk, func(c *manifest.Chunk, res result) error {
		if c.Source != current {
			current = c.Source
			r.Files++
		}
		if res.skipped != 0 && c.Source != skipped {
			if skipped = c.Source; res.skipped == manifest.Template {
				r.Templates++
			} else {
				r.Patches++
			}
		}
		r.Findings, r.Passed = append(r.Findings, res.findings...), append(r.Passed, res.passed...)
		r.Objects += res.objects
		r.RayUnknown += res.rayUnknown
		for _, f := range res.findings {
			if f.Fixable {
				r.Fixable++
			}
		}
		if progress != nil {
			progress(r)
		}
		return nil
	})
	return r, err
}

// Relevant spares parsing the many documents of a repository that cannot matter.
func Relevant(c *manifest.Chunk) bool {
	return !c.Source.Found || c.Mentions(workload.APIGroup, "Ray") || c.Mentions(reportedKinds...)
}

func (l *Linter) checkChunk(c *manifest.Chunk) result {
	if !Relevant(c) {
		return result{}
	}
	doc := c.Parse()
	res := result{skipped: doc.Skipped}
	if doc.Fault != nil {
		res.findings = l.faultFinding(doc)
	}
	for _, o := range doc.Objects {
		if !o.IsRay() {
			res.findings = append(res.findings, l.standInFinding(o)...)
			continue
		}
		judged := l.Judge(o, l.NoMutate)
		subject, findings := subjectOf(doc, o.Kind, judged.Namespace, judged.Name), judged.InMode()
		if judged.RayUnknown {
			res.rayUnknown++
		}
		if res.objects++; len(findings) == 0 {
			res.passed = append(res.passed, subject)
		}
		res.findings = append(res.findings, place(o, subject, findings)...)
	}
	slices.SortStableFunc(res.findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return res
}

// Judge returns the verdict on a Ray object.
func (l *Linter) Judge(o *manifest.Object, noMutate bool) engine.Verdict {
	stored, refused := l.Schema.Normalize(o.Value)
	return l.Engine.Check(l.request(o, stored), engine.Offline{NoMutate: noMutate, Schema: append(duplicateFindings(o), refused...)})
}

func (l *Linter) request(o *manifest.Object, data []byte) engine.Request {
	return engine.Request{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: l.Namespace, Object: data, Now: l.Now}
}

// decide takes a reader's finding through the verdict stage, as the engine does with those on Ray objects.
func (l *Linter) decide(subject report.Subject, ignore string, f finding.Finding) []finding.Finding {
	p := l.Engine.Policy
	if subject.Namespace != "" {
		p = (*state.Store)(l.Engine.Store).Snapshot().PolicyFor(p, subject.Namespace, l.Now)
	}
	object := policy.Object{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}
	return verdict.InMode(p.Mode, verdict.Subject{Policy: p, Object: object, Ignore: ignore, Now: l.Now}.Decide(check.Raw(f)))
}

func subjectOf(doc *manifest.Document, kind, namespace, name string) report.Subject {
	return report.Subject{File: doc.Source.Name, Template: doc.HelmSource(), Kind: kind, Namespace: namespace, Name: name}
}

func (l *Linter) faultFinding(doc *manifest.Document) []report.Finding {
	f := finding.Finding{Rule: check.InputSyntax, Severity: finding.Error, Message: doc.Fault.Message, Fix: doc.Fault.Fix}
	if doc.Fault.Limit {
		f.Rule = check.InputLimit
	}
	var placed []report.Finding
	subject := subjectOf(doc, "", "", "")
	for _, f := range l.decide(subject, "", f) {
		located := report.Of(subject, f)
		located.Location = doc.Fault.Location
		placed = append(placed, located)
	}
	return placed
}

// standInFinding reports a stand-in for the cluster that Survey had to leave out.
func (l *Linter) standInFinding(o *manifest.Object) []report.Finding {
	kind := state.StandIn(o.APIVersion, o.Kind)
	// One of Kubernetes' own kinds that was only found may have nothing to do with Ray, and so must not fail the run.
	if kind == nil || kind.ByName || kind.Builtin() && o.Document.Source.Found {
		return nil
	}
	_, _, err := readStandIn(kind, o, "")
	if err == nil {
		return nil
	}
	f := finding.Finding{Rule: check.Unreadable, Severity: finding.Warning, Fix: "correct the value"}
	cause := err.Error()
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		f.Field, cause = finding.PathOf(semantic.JSONPointer.Tokens()), "the value does not fit the field's type"
	}
	f.Message = fmt.Sprintf("%s, so Ray objects are checked without this %s", cause, kind.Kind)
	ignore, _, _ := unstructured.NestedString(o.Value, "metadata", "annotations", verdict.IgnoreAnnotation)
	subject := writtenSubject(o)
	return place(o, subject, l.decide(subject, ignore, f))
}

// writtenSubject names an object on which there is no verdict.
func writtenSubject(o *manifest.Object) report.Subject {
	metadata, _ := o.Value["metadata"].(map[string]any)
	namespace, _ := metadata["namespace"].(string)
	name, _ := metadata["name"].(string)
	prefix, _ := metadata["generateName"].(string)
	return subjectOf(o.Document, o.Kind, namespace, cmp.Or(name, prefix))
}
