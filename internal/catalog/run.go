package catalog

import (
	"strings"
	"time"

	json "github.com/go-json-experiment/json"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
)

// Findings returns what `raygate validate` says of the bad or the good input.
func (e Example) Findings(bad bool) ([]report.Finding, error) {
	p, err := engine.ParsePolicy([]byte(e.PolicyFile()))
	if err != nil {
		return nil, err
	}
	judge := engine.Engine{Policy: p, Store: &inventory.Store{}}
	judge.Store.SetKueue(!e.WithoutKueue, 0)
	if err := e.putLock(judge.Store); err != nil {
		return nil, err
	}
	if e.OlderCRDs {
		return e.withoutSchema(judge, bad)
	}
	return lintText(judge, e.Input(bad), e.NoMutate)
}

// Validate returns what `raygate validate` says of an input under a policy file.
func Validate(policy, input string, noMutate bool) ([]report.Finding, error) {
	p, err := engine.ParsePolicy([]byte(policy))
	if err != nil {
		return nil, err
	}
	return lintText(engine.Engine{Policy: p, Store: &inventory.Store{}}, input, noMutate)
}

func lintText(judge engine.Engine, input string, noMutate bool) ([]report.Finding, error) {
	sources, err := manifest.Find([]string{"-"}, strings.NewReader(input), false)
	if err != nil {
		return nil, err
	}
	linter := &lint.Linter{Engine: judge, NoMutate: noMutate, Now: time.Now()}
	if err := linter.Survey(sources); err != nil {
		return nil, err
	}
	linter.Schema = schema.For(linter.Platform().KubeRay)
	r, err := linter.Check(sources, nil)
	return r.Findings, err
}

func (e Example) withoutSchema(judge engine.Engine, bad bool) ([]report.Finding, error) {
	doc, err := yamldoc.Parse(e.Object(bad))
	if err != nil {
		return nil, err
	}
	object, err := json.Marshal(doc.Value)
	var findings []report.Finding
	for _, f := range judge.Check(engine.Request{APIVersion: "ray.io/v1", Kind: e.Kind, Object: object}, engine.Offline{NoMutate: e.NoMutate}).Findings {
		findings = append(findings, report.Of(report.Subject{}, f))
	}
	return findings, err
}
