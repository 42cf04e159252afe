package report

import (
	"io"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/pkg/finding"
)

type jsonFinding struct {
	Rule      string           `json:"rule"`
	Severity  finding.Severity `json:"severity"`
	File      string           `json:"file"`
	Line      int              `json:"line"`
	Column    int              `json:"column"`
	Template  string           `json:"template,omitzero"`
	Kind      string           `json:"kind"`
	Namespace string           `json:"namespace"`
	Name      string           `json:"name"`
	Field     finding.Path     `json:"field"`
	Message   string           `json:"message"`
	Fix       string           `json:"fix"`
}

type jsonSummary struct {
	Files      int `json:"files"`
	Objects    int `json:"objects"`
	Errors     int `json:"errors"`
	Warnings   int `json:"warnings"`
	Templates  int `json:"skippedTemplates,omitzero"`
	Patches    int `json:"skippedPatches,omitzero"`
	Baselined  int `json:"baselined,omitzero"`
	Fixed      int `json:"fixed,omitzero"`
	RayUnknown int `json:"unknownRayVersion,omitzero"`
}

type jsonTarget struct {
	Release string `json:"release"`
	Source  string `json:"source"`
}

func (r *Report) writeJSON(w io.Writer) error {
	findings := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = jsonFinding{f.Rule, f.Severity, f.File, f.Line, f.Column, f.Template, f.Kind, f.Namespace, f.Name, f.Field, f.Message, f.Fix}
	}
	targets := map[string]jsonTarget{}
	for _, t := range r.Platform {
		if r.Objects > 0 {
			targets[strings.ToLower(string(t.Product))] = jsonTarget{t.Release.String(), t.Source}
		}
	}
	return encodeJSON(w, struct {
		Findings []jsonFinding         `json:"findings"`
		Summary  jsonSummary           `json:"summary"`
		Platform map[string]jsonTarget `json:"platform,omitempty"`
	}{findings, jsonSummary{r.Files, r.Objects, r.Count(finding.Error), r.Count(finding.Warning), r.Templates, r.Patches, r.Baselined, r.Fixed, r.RayUnknown}, targets})
}

// encodeJSON allows for file names that are not UTF-8.
func encodeJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}
