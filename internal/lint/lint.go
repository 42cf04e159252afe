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
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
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

	// stores holds the cluster as each rendered source with stand-ins of its own sees it.
	stores map[*manifest.Source]*inventory.Store
}

// Check judges the sources. It calls progress, if that is set, as the report grows.
func (l *Linter) Check(sources []*manifest.Source, progress func(*report.Report)) (*report.Report, error) {
	r := &report.Report{Platform: (*state.Store)(l.Engine.Store).Snapshot().Targets(l.Engine.Policy)}
	var counted, skipped *manifest.Source
	rendered := map[report.Finding]bool{}
	err := manifest.Each(sources, l.checkChunk, func(c *manifest.Chunk, res result) error {
		// A script or a template that has nothing to do with Ray was never meant as input.
		if c.Source != counted && (c.Source.Form == manifest.Manifest || !c.Source.Found || res.objects+len(res.findings)+len(res.unchecked) > 0) {
			counted = c.Source
			r.Files++
		}
		if res.skipped != 0 && c.Source != skipped {
			if skipped = c.Source; res.skipped == manifest.Template {
				r.Templates++
			} else {
				r.Patches++
			}
		}
		if c.Source.Origin != nil {
			// A fault in a base is told once, however many overlays have it.
			res.findings = slices.DeleteFunc(res.findings, func(f report.Finding) bool {
				f.Subject = report.Subject{File: f.File}
				repeat := rendered[f]
				rendered[f] = true
				return repeat
			})
		}
		r.Findings, r.Passed, r.Unchecked = append(r.Findings, res.findings...), append(r.Passed, res.passed...), append(r.Unchecked, res.unchecked...)
		r.Objects += res.objects
		r.RayUnknown += res.rayUnknown
		r.UnknownValues += res.unknownValues
		r.NeedWebhook += res.needWebhook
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

// FaultFinding reports a file that a tool could not turn into manifests.
func (l *Linter) FaultFinding(file string, fault manifest.Fault) []report.Finding {
	return l.placeFault(report.Subject{File: file}, fault)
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
	subject := report.Subject{File: doc.Source.Name, Template: doc.HelmSource(), Kind: kind, Namespace: namespace, Name: name}
	if origin := doc.Source.Origin; origin != nil {
		subject.Template = origin.Name(doc)
	}
	return subject
}

func (l *Linter) faultFinding(doc *manifest.Document) []report.Finding {
	subject, fault := subjectOf(doc, "", "", ""), *doc.Fault
	if origin := doc.Source.Origin; origin != nil {
		at := origin.Trace(doc, nil, manifest.Spot{})
		subject.File, fault.Location = at.File, at.Location
	}
	return l.placeFault(subject, fault)
}

func (l *Linter) placeFault(subject report.Subject, fault manifest.Fault) []report.Finding {
	f := finding.Finding{Rule: check.InputSyntax, Severity: finding.Error, Message: fault.Message, Fix: fault.Fix}
	if fault.Limit {
		f.Rule = check.InputLimit
	}
	var placed []report.Finding
	for _, f := range l.decide(subject, "", f) {
		located := report.Of(subject, f)
		located.Location = fault.Location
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
	if err == nil || isTemplate(o) {
		return nil
	}
	f := finding.Finding{Rule: check.Unreadable, Severity: finding.Warning, Fix: "correct the value"}
	cause := err.Error()
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		f.Field, cause = finding.PathOf(semantic.JSONPointer.Tokens()), "the value does not fit the field's type"
	}
	f.Message = fmt.Sprintf("%s, so Ray objects are checked without this %s", cause, kind.Kind)
	subject := writtenSubject(o)
	return place(o, subject, l.decide(subject, ignoredRules(o), f))
}

func ignoredRules(o *manifest.Object) string {
	ignore, _, _ := unstructured.NestedString(o.Value, "metadata", "annotations", verdict.IgnoreAnnotation)
	return ignore
}

// writtenSubject names an object on which there is no verdict.
func writtenSubject(o *manifest.Object) report.Subject {
	metadata, _ := o.Value["metadata"].(map[string]any)
	namespace, _ := metadata["namespace"].(string)
	name, _ := metadata["name"].(string)
	prefix, _ := metadata["generateName"].(string)
	return subjectOf(o.Document, o.Kind, namespace, cmp.Or(name, prefix))
}
