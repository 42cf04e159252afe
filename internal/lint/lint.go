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

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
)

const syntaxRule = "input-syntax"

// anyText lets through the bytes of a !!binary scalar, as kubectl does.
var anyText = jsontext.AllowInvalidUTF8(true)

// Linter judges manifests. Survey must have seen all the input before anything is judged.
type Linter struct {
	Engine engine.Engine
	// Schema is not needed by Mutate.
	Schema   *schema.Set
	NoMutate bool
	Now      time.Time
}

// result is what one chunk adds to a report.
type result struct {
	findings []report.Finding
	passed   []report.Subject
	objects  int
	skipped  manifest.Skip
}

// Check judges the sources. It calls progress, if that is set, as the report grows.
func (l *Linter) Check(sources []*manifest.Source, progress func(*report.Report)) (*report.Report, error) {
	r := &report.Report{}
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
	return !c.Source.Found || c.Mentions(workload.APIGroup, "Ray") || c.Mentions(queueKinds...)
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
		verdict := l.Judge(o, l.NoMutate)
		subject, findings := subjectOf(doc, o.Kind, verdict.Namespace, verdict.Name), verdict.InMode()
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

// Judge returns the verdict on a Ray object. It leaves o.Value as the API server would store it.
func (l *Linter) Judge(o *manifest.Object, noMutate bool) engine.Verdict {
	offline := engine.Offline{NoMutate: noMutate, Schema: append(duplicateFindings(o), l.Schema.Check(o.Value)...)}
	return l.Engine.Check(l.request(o), offline)
}

func (l *Linter) request(o *manifest.Object) engine.Request {
	data, _ := json.Marshal(o.Value, anyText) // yamldoc yields only what JSON can hold.
	return engine.Request{APIVersion: o.APIVersion, Kind: o.Kind, Object: data, Now: l.Now}
}

func subjectOf(doc *manifest.Document, kind, namespace, name string) report.Subject {
	return report.Subject{File: doc.Source.Name, Template: doc.HelmSource(), Kind: kind, Namespace: namespace, Name: name}
}

func (l *Linter) faultFinding(doc *manifest.Document) []report.Finding {
	f := finding.Finding{Rule: syntaxRule, Message: doc.Fault.Message, Fix: doc.Fault.Fix}
	if doc.Fault.Limit {
		f.Rule = validate.InputLimit
	}
	if f.Severity = cmp.Or(l.Engine.Policy.Rules[f.Rule], finding.Error); f.Severity == finding.Ignore {
		return nil
	}
	placed := report.Of(subjectOf(doc, "", "", ""), f)
	placed.Location = doc.Fault.Location
	return []report.Finding{placed}
}

// standInFinding reports a queue, flavor or namespace that Survey had to leave out.
func (l *Linter) standInFinding(o *manifest.Object) []report.Finding {
	kind, ok := inventory.KindOf(o.APIVersion, o.Kind)
	// A found Namespace is not about Ray, and so must not fail the run.
	if !ok || kind == inventory.Namespace && o.Document.Source.Found {
		return nil
	}
	_, _, err := readStandIn(kind, o)
	severity := cmp.Or(l.Engine.Policy.Rules[validate.Unreadable], finding.Warning)
	if err == nil || severity == finding.Ignore {
		return nil
	}
	f := finding.Finding{Rule: validate.Unreadable, Severity: severity, Fix: "correct the value"}
	cause := err.Error()
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		f.Field, cause = finding.PathOf(semantic.JSONPointer.Tokens()), "the value does not fit the field's type"
	}
	f.Message = fmt.Sprintf("%s, so Ray objects are checked without this %s", cause, kind)
	return place(o, writtenSubject(o), []finding.Finding{f})
}

// writtenSubject names an object on which there is no verdict.
func writtenSubject(o *manifest.Object) report.Subject {
	metadata, _ := o.Value["metadata"].(map[string]any)
	namespace, _ := metadata["namespace"].(string)
	name, _ := metadata["name"].(string)
	prefix, _ := metadata["generateName"].(string)
	return subjectOf(o.Document, o.Kind, namespace, cmp.Or(name, prefix))
}
