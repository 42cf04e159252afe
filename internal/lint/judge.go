package lint

import (
	"cmp"
	"fmt"
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/placeholder"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// judgement is a verdict, with what had to be assumed for it.
type judgement struct {
	engine.Verdict
	// unknowns counts the fields that cannot hold the placeholder which they have.
	unknowns int
	gap      *manifest.Gap
}

// Judge returns the verdict on a Ray object. Its findings have repairs only where the file can take them.
func (l *Linter) Judge(o *manifest.Object, noMutate bool) engine.Verdict {
	return l.judge(o, noMutate).Verdict
}

func (l *Linter) judge(o *manifest.Object, noMutate bool) judgement {
	var j judgement
	marks := placeholders(o)
	stored, refused := l.Schema.Normalize(o.Value)
	if o.Document.Lenient && len(marks) > 0 {
		q := l.inquire(o, noMutate, marks, refused)
		j.Verdict, j.unknowns = q.ofTemplate(), len(strictOnly(marks))
		if field, reason := q.gap(); reason != "" {
			at := trace(o, manifest.Spot{Field: field})
			j.gap = &manifest.Gap{File: at.File, Line: at.Line, Reason: reason}
		}
	} else {
		j.Verdict, marks = l.check(o, stored, refused, noMutate), strictOnly(marks)
		if (len(marks) > 0 || slices.ContainsFunc(refused, unreadable)) && slices.ContainsFunc(j.Findings, func(f finding.Finding) bool { return !fromSchema(f) }) {
			j.Findings = l.inquire(o, noMutate, marks, refused).independent(j.Findings)
		}
		pointOut(marks, j.Findings)
	}
	for i, f := range j.Findings {
		if f.Edit != nil && (!o.Document.Verbatim() || o.Document.Source.ListedAsPatch()) {
			j.Findings[i].Edit = nil
		}
	}
	return j
}

// check runs the engine on an object as the API server would store it.
func (l *Linter) check(o *manifest.Object, stored []byte, refused []finding.Finding, noMutate bool) engine.Verdict {
	duplicates := duplicateFindings(o)
	if l.Engine.Policy.Rules[check.DuplicateField] == finding.Ignore {
		// Whoever does not mind losing a value does not mind a repeat that loses none.
		duplicates = slices.DeleteFunc(duplicates, func(f finding.Finding) bool { return f.Rule == check.RepeatedKey })
	}
	return l.engineFor(o).Check(l.request(o, stored), engine.Offline{NoMutate: noMutate, Schema: append(duplicates, refused...)})
}

// engineFor lets what a chart or an overlay renders to go by its own stand-ins, where another has some of the same name.
func (l *Linter) engineFor(o *manifest.Object) engine.Engine {
	e := l.Engine
	e.Store = cmp.Or(l.stores[o.Document.Source], e.Store)
	return e
}

func placeholders(o *manifest.Object) []placeholder.Field {
	if !o.Document.Marked {
		return nil
	}
	return placeholder.Fields(o.Value, o.Document.Source.Form == manifest.TemplateFile)
}

func strictOnly(marks []placeholder.Field) []placeholder.Field {
	return slices.DeleteFunc(slices.Clone(marks), func(f placeholder.Field) bool { return f.Holder != placeholder.Strict })
}

// pointOut says of the findings on placeholders what they are, in an object that is about to be applied.
func pointOut(marks []placeholder.Field, findings []finding.Finding) {
	texts := map[finding.Path]string{}
	for _, mark := range marks {
		texts[mark.Path] = placeholder.First(mark.Text)
	}
	for i := range findings {
		if f := &findings[i]; texts[f.Field] != "" {
			f.Message += fmt.Sprintf("; %s looks like a placeholder", finding.Quote(texts[f.Field]))
			f.Fix, f.Edit = "fill it in before you apply the file; to check a template, give --var NAME=VALUE, or name its folder", nil
		}
	}
}

// needsWebhook reports whether an object that passes would fail without the mutations.
func (l *Linter) needsWebhook(o *manifest.Object, v engine.Verdict) bool {
	failed := func(v engine.Verdict) bool {
		return slices.ContainsFunc(v.InMode(), func(f finding.Finding) bool { return f.Severity == finding.Error })
	}
	if l.NoMutate || v.Mode != policy.Enforce || failed(v) {
		return false
	}
	return v.NeedsMutations || l.mutationsMayMatter(o, v.Namespace) && failed(l.Judge(o, true))
}

// mutationsMayMatter spares most objects a second judgement. Nearly every job is given shutdownAfterJobFinishes,
// but few are refused without it.
func (l *Linter) mutationsMayMatter(o *manifest.Object, namespace string) bool {
	if o.Kind == workload.RayService {
		return false
	}
	p := l.Engine.Policy.For(namespace)
	spec, _ := o.Value["spec"].(map[string]any)
	queued := valueAt(o.Value, finding.Path("metadata.labels").Key(kueue.QueueLabel)) != nil
	if queue, _ := mutate.DefaultQueue(namespace, p, l.engineFor(o).Store); queue != "" && !queued || len(p.Custom) > 0 || o.Kind == workload.RayCronJob {
		return true
	}
	return o.Kind == workload.RayJob && (spec["submitterPodTemplate"] != nil || p.Defaults.SubmitterImage != "" || spec["clusterSelector"] != nil ||
		o.Document.Mentions("imagePullSecrets") ||
		spec["shutdownAfterJobFinishes"] == nil && (queued || spec["suspend"] != nil || spec["ttlSecondsAfterFinished"] != nil))
}
