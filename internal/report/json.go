package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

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
	Files         int `json:"files"`
	Objects       int `json:"objects"`
	Errors        int `json:"errors"`
	Warnings      int `json:"warnings"`
	Templates     int `json:"skippedTemplates,omitzero"`
	Patches       int `json:"skippedPatches,omitzero"`
	Baselined     int `json:"baselined,omitzero"`
	Fixed         int `json:"fixed,omitzero"`
	RayUnknown    int `json:"unknownRayVersion,omitzero"`
	Unchecked     int `json:"unchecked,omitzero"`
	UnknownValues int `json:"placeholders,omitzero"`
	NeedWebhook   int `json:"needWebhook,omitzero"`
}

type jsonGap struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitzero"`
	Reason string `json:"reason"`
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
	unchecked := make([]jsonGap, len(r.Unchecked))
	for i, gap := range r.Unchecked {
		unchecked[i] = jsonGap(gap)
	}
	targets := map[string]jsonTarget{}
	for _, t := range r.Platform {
		if r.Objects > 0 {
			targets[strings.ToLower(string(t.Product))] = jsonTarget{t.Release.String(), t.Source}
		}
	}
	return encodeJSON(w, struct {
		Findings  []jsonFinding         `json:"findings"`
		Unchecked []jsonGap             `json:"unchecked"`
		Summary   jsonSummary           `json:"summary"`
		Platform  map[string]jsonTarget `json:"platform,omitempty"`
	}{findings, unchecked, jsonSummary{
		r.Files, r.Objects, r.Count(finding.Error), r.Count(finding.Warning), r.Templates, r.Patches, r.Baselined, r.Fixed, r.RayUnknown,
		len(r.Unchecked), r.UnknownValues, r.NeedWebhook,
	}, targets})
}

// encodeJSON allows for file names that are not UTF-8. It escapes the controls and direction marks that JSON would let
// through to a terminal, which changes no value.
func encodeJSON(w io.Writer, value any) error {
	data, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	for err == nil {
		i := bytes.IndexFunc(data, func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) })
		if i < 0 {
			_, err = fmt.Fprintf(w, "%s\n", data)
			return err
		}
		r, size := utf8.DecodeRune(data[i:])
		_, err = w.Write(data[:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(w, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
	return err
}
