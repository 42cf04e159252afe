// Package report writes findings as text, JSON, SARIF, JUnit XML or GitHub workflow commands.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/secret"
	"raygate.io/raygate/pkg/finding"
)

// Subject is what a finding is about. A live object has no File, and a broken document has nothing else.
type Subject struct {
	File string
	// Template is the Helm template or the Kustomize overlay from which the document was rendered.
	Template              string
	Kind, Namespace, Name string
}

// Finding is a finding with its subject and its place. Location is zero for a live object.
type Finding struct {
	Subject
	manifest.Location
	Rule         string
	Severity     finding.Severity
	Field        finding.Path
	Message, Fix string
	// StableField, where set, is Field with list items named rather than numbered.
	StableField string
	// Fixable says that `--fix` has a repair to try.
	Fixable bool
}

// Of returns a rule's finding as one about a subject, with no place in a file.
func Of(subject Subject, f finding.Finding) Finding {
	message := f.Message
	if f.Line > 0 {
		message = fmt.Sprintf("line %d of the embedded YAML: %s", f.Line, message)
	}
	return Finding{Subject: subject, Rule: f.Rule, Severity: f.Severity, Field: f.Field, Message: secret.Conceal(message), Fix: secret.Conceal(f.Fix)}
}

// Rule describes a rule, for the formats that carry help.
type Rule struct {
	ID, Summary string
	Severity    finding.Severity
	// Custom marks a rule of the policy, which `raygate explain` does not know.
	Custom bool
}

// Report is the outcome of a run.
type Report struct {
	Findings []Finding
	// Passed lists the objects without findings. Only JUnit shows them.
	Passed []Subject
	// Platform holds the releases that the objects were judged for.
	Platform []platform.Target
	// Files is 0 for live objects.
	Files, Objects int
	// Templates and Patches count the files that were skipped as Helm's or Kustomize's.
	Templates, Patches int
	// Baselined counts the findings that a baseline hides, and Fixed those that were repaired.
	Baselined, Fixed int
	// Fixable counts the repairs that `--fix` has to offer.
	Fixable int
	// RayUnknown counts the objects with an image whose Ray version could not be told.
	RayUnknown int
	// Unchecked lists what is about Ray and was passed over.
	Unchecked []manifest.Gap
	// UnknownValues counts the placeholders that were taken as unknown values.
	UnknownValues int
	// NeedWebhook counts the objects that pass only thanks to the webhook's mutations.
	NeedWebhook int
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity finding.Severity) int {
	n := 0
	for i := range r.Findings {
		if r.Findings[i].Severity == severity {
			n++
		}
	}
	return n
}

// Fails reports whether there is an error, or any finding if failOn is finding.Warning.
func (r *Report) Fails(failOn finding.Severity) bool {
	return r.Count(finding.Error) > 0 || failOn == finding.Warning && len(r.Findings) > 0
}

// HasCaveats reports whether the summary says something that the findings do not: that little or less than all was checked.
func (r *Report) HasCaveats() bool {
	return r.Objects == 0 || len(r.Unchecked) > 0 || r.NeedWebhook > 0
}

// Options says how to write a report.
type Options struct {
	// Format is one of Formats.
	Format string
	// Color is for text.
	Color bool
	// FailOn is the least severity that JUnit shows as a failure.
	FailOn finding.Severity
	// FailOnUnchecked makes JUnit show what was not checked as a failure, not as skipped.
	FailOnUnchecked bool
	// Version and Rules describe raygate in SARIF.
	Version string
	Rules   []Rule
}

// Formats returns the names of the formats.
func Formats() []string { return []string{"text", "json", "sarif", "junit", "github"} }

// Write writes the report.
func (r *Report) Write(w io.Writer, options Options) error {
	out := bufio.NewWriter(w)
	var err error
	switch options.Format {
	case "text":
		r.writeText(out, options.Color)
	case "json":
		err = r.writeJSON(out)
	case "sarif":
		err = r.writeSARIF(out, options)
	case "junit":
		err = r.writeJUnit(out, options)
	case "github":
		r.writeGitHub(out)
	default:
		err = fmt.Errorf("unknown format %q", options.Format)
	}
	return cmp.Or(err, out.Flush())
}

// Object names the object, as in "RayJob team/train", and is empty for a broken document.
func (s Subject) Object() string {
	if s.Namespace == "" || s.Name == "" {
		return strings.TrimSpace(s.Kind + " " + s.Name)
	}
	return strings.TrimSpace(s.Kind + " " + s.Namespace + "/" + s.Name)
}

// StablePath returns the field in the form that changes least when a file is rearranged.
func (f *Finding) StablePath() string { return cmp.Or(f.StableField, string(f.Field)) }

// where is "file:line:column", or the object if there is no file.
func (f *Finding) where() string {
	if f.File == "" {
		return f.Object()
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// context names the object, the field and Helm's template, as far as there are any.
func (f *Finding) context() string {
	var parts []string
	if object := f.Object(); object != "" {
		parts = append(parts, object)
	}
	if f.Field != "" {
		parts = append(parts, string(f.Field))
	}
	if f.Template != "" {
		parts = append(parts, "rendered from "+f.Template)
	}
	return strings.Join(parts, ", ")
}

// details is the message, the context and the fix, each on a line of printable text.
func (f *Finding) details() string {
	text := Printable(f.Message)
	if context := f.context(); context != "" {
		text += "\nin: " + Printable(context)
	}
	if f.Fix != "" {
		text += "\nfix: " + Printable(f.Fix)
	}
	return text
}

// Printable escapes line breaks, terminal controls, direction overrides and whatever else has no glyph, so that
// users' text cannot pose as raygate's own output.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
