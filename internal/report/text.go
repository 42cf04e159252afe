package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"raygate.io/raygate/pkg/finding"
)

// style is an ANSI graphic rendition.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "1;33"
)

type textWriter struct {
	*bufio.Writer
	color bool
}

func (w textWriter) paint(s style, text string) string {
	if !w.color {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (r *Report) writeText(out *bufio.Writer, color bool) {
	w := textWriter{out, color}
	for i := range r.Findings {
		w.finding(&r.Findings[i])
	}
	for _, gap := range r.Unchecked {
		fmt.Fprintf(w, "%s %s %s\n", w.paint(bold, Printable(gap.Where())+":"), w.paint(yellow, "unchecked:"), Printable(gap.Reason))
	}
	if len(r.Unchecked) > 0 {
		fmt.Fprintln(w)
	}
	fmt.Fprint(w, r.JudgedFor())
	fmt.Fprintln(w, w.paint(bold, r.Summary()))
}

func (w textWriter) finding(f *Finding) {
	tone := yellow
	if f.Severity == finding.Error {
		tone = red
	}
	fmt.Fprintf(w, "%s %s %s %s\n", w.paint(bold, Printable(f.where())+":"), w.paint(tone, string(f.Severity)+":"),
		Printable(f.Message), w.paint(faint, "["+Printable(f.Rule)+"]"))
	number := strconv.Itoa(f.Line)
	margin := strings.Repeat(" ", len(number)+1)
	if f.Line > 0 {
		before, marked := sourceText(f.Excerpt.Before), sourceText(f.Excerpt.Marked)
		fmt.Fprintf(w, "%s %s%s%s\n", w.paint(faint, " "+number+" |"), before, marked, sourceText(f.Excerpt.After))
		fmt.Fprintf(w, "%s %s%s\n", w.paint(faint, margin+" |"), strings.Repeat(" ", cells(before)),
			w.paint(tone, "^"+strings.Repeat("~", max(0, cells(marked)-1))))
	}
	if context := f.context(); context != "" {
		fmt.Fprintf(w, "%s %s\n", margin, w.paint(faint, "in: "+Printable(context)))
	}
	if f.Fix != "" {
		fmt.Fprintf(w, "%s %s %s\n", margin, w.paint(green, "fix:"), Printable(f.Fix))
	}
	fmt.Fprintln(w)
}

func sourceText(text string) string { return Printable(strings.ReplaceAll(text, "\t", "    ")) }

// cells is the room that a terminal gives to printable text.
func cells(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// JudgedFor is the line above the summary that says which releases were used, and why. Without objects it is empty.
func (r *Report) JudgedFor() string {
	if r.Objects == 0 || len(r.Platform) == 0 {
		return ""
	}
	names := make([]string, len(r.Platform))
	for i, target := range r.Platform {
		names[i] = target.String()
	}
	return Printable("Judged for "+strings.Join(names, " and ")) + "\n"
}

// Summary says in one line what was checked, found and skipped.
func (r *Report) Summary() string {
	line := Plural(r.Objects, "Ray object", "Ray objects")
	if r.Objects == 0 {
		line = "No Ray object found"
		if len(r.Unchecked) > 0 {
			line = "No Ray object checked"
		}
	}
	if r.Files > 0 {
		line += " in " + Plural(r.Files, "file", "files")
	}
	if r.Objects > 0 || len(r.Findings) > 0 {
		line += ": " + Plural(r.Count(finding.Error), "error", "errors") + ", " + Plural(r.Count(finding.Warning), "warning", "warnings")
	}
	for _, part := range []struct {
		n    int
		text string
	}{
		{r.Fixable, fmt.Sprintf("--fix can repair %d", r.Fixable)},
		{r.Fixed, fmt.Sprintf("%d repaired", r.Fixed)},
		{r.Baselined, fmt.Sprintf("%d more in the baseline", r.Baselined)},
		{len(r.Unchecked), fmt.Sprintf("%d unchecked", len(r.Unchecked))},
		{r.Templates, "skipped " + Plural(r.Templates, "unrendered template", "unrendered templates")},
		{r.Patches, "skipped " + Plural(r.Patches, "Kustomize patch", "Kustomize patches")},
		{r.UnknownValues, Plural(r.UnknownValues, "placeholder", "placeholders") + " taken as unknown (--var fills them in)"},
		{r.NeedWebhook, Plural(r.NeedWebhook, "object passes", "objects pass") + " only with the webhook's mutations (without the webhook, use --no-mutate)"},
		{r.RayUnknown, r.RayUnknownNote()},
	} {
		if part.n > 0 {
			line += "; " + part.text
		}
	}
	return line
}

// RayUnknownNote is the part of a summary that says where the version rules were blind, and what to do about it.
func (r *Report) RayUnknownNote() string {
	return "Ray version unknown in " + Plural(r.RayUnknown, "object", "objects") + " (run `raygate images lock`, or set ray.images in the policy)"
}

// Plural returns a count with its noun.
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}
