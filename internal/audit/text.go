package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
)

// WriteText writes the findings by namespace and rule, errors first.
func (r *Result) WriteText(w io.Writer, color bool) error {
	out := textWriter{bufio.NewWriter(w), color}
	for objects := range runs(r.objects, func(o object) string { return o.Namespace }) {
		out.namespace(objects)
	}
	fmt.Fprint(out, r.Report().JudgedFor())
	fmt.Fprintln(out, out.paint(bold, r.summary()))
	return out.Flush()
}

// These are ANSI graphic renditions.
const bold, red, yellow = "1", "1;31", "1;33"

type textWriter struct {
	*bufio.Writer
	color bool
}

func (w textWriter) paint(style, text string) string {
	if !w.color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (w textWriter) namespace(objects []object) {
	var findings []report.Finding
	for _, o := range objects {
		findings = append(findings, o.findings...)
	}
	if len(findings) == 0 {
		return
	}
	heading := fmt.Sprintf("Namespace %s: %d of %s would be denied", objects[0].Namespace, countDenied(objects), report.Plural(len(objects), "object", "objects"))
	fmt.Fprintln(w, w.paint(bold, report.Printable(heading)))
	// "error" sorts before "warning".
	group := func(f report.Finding) string { return string(f.Severity) + ": " + f.Rule }
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return cmp.Compare(group(a), group(b)) })
	for findings := range runs(findings, group) {
		tone := yellow
		if findings[0].Severity == finding.Error {
			tone = red
		}
		fmt.Fprintf(w, "  %s (%d)\n", w.paint(tone, report.Printable(group(findings[0]))), len(findings))
		w.rule(findings)
	}
	fmt.Fprintln(w)
}

// rule gives each message and its fix once, above the objects that have it.
func (w textWriter) rule(findings []report.Finding) {
	advice := func(f report.Finding) string { return f.Message + "\n" + f.Fix }
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return cmp.Compare(advice(a), advice(b)) })
	for same := range runs(findings, advice) {
		fmt.Fprintf(w, "    %s\n", report.Printable(same[0].Message))
		if same[0].Fix != "" {
			fmt.Fprintf(w, "    fix: %s\n", report.Printable(same[0].Fix))
		}
		for _, f := range same {
			place := f.Kind + " " + f.Name
			if f.Field != "" {
				place += ", " + string(f.Field)
			}
			fmt.Fprintf(w, "      %s\n", report.Printable(place))
		}
	}
}

// runs yields the stretches of neighbours that have the same key.
func runs[T any](list []T, key func(T) string) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(list); end++ {
			if end < len(list) && key(list[end]) == key(list[start]) {
				continue
			}
			if !yield(list[start:end]) {
				return
			}
			start = end
		}
	}
}

func countDenied(objects []object) int {
	count := 0
	for _, o := range objects {
		if o.denied() {
			count++
		}
	}
	return count
}

func (r *Result) summary() string {
	line := r.Report().Summary()
	if len(r.objects) > 0 {
		line += fmt.Sprintf("; %d would be denied", countDenied(r.objects))
	}
	if r.children > 0 {
		line += "; skipped " + report.Plural(r.children, "child of another Ray object", "children of other Ray objects")
	}
	return line
}
