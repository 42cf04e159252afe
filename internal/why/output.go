package why

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/internal/report"
)

// WriteJSON writes one document, of the same shape for one object as for a list.
func (r *Result) WriteJSON(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), r)
}

// WriteText writes a named object's whole answer, or a table with a line for each object.
func (r *Result) WriteText(w io.Writer) error {
	out := textWriter{bufio.NewWriter(w)}
	if r.named {
		r.writeAnswer(out, &r.Objects[0])
	} else {
		r.writeList(out)
	}
	out.heading("Not seen", len(r.Unseen))
	for _, note := range r.Unseen {
		out.line("  %s", note)
	}
	return out.Flush()
}

type textWriter struct{ *bufio.Writer }

// line keeps the cluster's text from posing as raygate's own.
func (w textWriter) line(format string, args ...any) {
	fmt.Fprintln(w, report.Printable(fmt.Sprintf(format, args...)))
}

// heading starts a section, unless it has no entries.
func (w textWriter) heading(title string, entries int) {
	if entries > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
}

// A traceback ends with what matters.
const lastLines = 10

// quote writes a message that may have several lines.
func (w textWriter) quote(source, text string) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(text), "\n")
	w.line("  %s: %s", source, lines[0])
	if left := len(lines) - 1 - lastLines; left > 0 {
		w.line("    | (%s left out; JSON has them)", report.Plural(left, "line", "lines"))
	}
	for _, line := range lines[max(1, len(lines)-lastLines):] {
		w.line("    | %s", line)
	}
}

var verbs = map[State]string{
	Running: "is running", Finished: "has finished", Degraded: "runs, but not fully", Waiting: "is waiting", Blocked: "is blocked",
	Failed: "has failed", Denied: "was denied", Unknown: "is not running, and raygate does not know why",
}

func (r *Result) writeAnswer(out textWriter, a *Answer) {
	verb, cause := verbs[a.State], ""
	if a.Cause == clusterLeftRunning {
		verb = verbs[Finished]
	}
	if a.Cause != "" {
		cause = " [" + string(a.Cause) + "]"
	}
	out.line("%s %s/%s %s: %s%s", a.Kind, a.Namespace, a.Name, verb, a.Summary, cause)
	if a.Field != "" {
		out.line("  field: %s", a.Field)
	}
	if a.Fix != "" {
		out.line("  fix: %s", a.Fix)
	}
	if a.IdleGPUs > 0 {
		out.line("  holds: %s idle", report.Plural(int(a.IdleGPUs), "GPU", "GPUs"))
	}
	out.heading("Evidence", len(a.Evidence))
	for _, e := range a.Evidence {
		out.quote(e.Source, e.Text)
	}
	out.heading("Followed", len(a.Chain))
	for _, link := range a.Chain {
		out.line("  %s", strings.TrimSuffix(link.Kind+" "+link.Name+": "+link.Status, ": "))
	}
	out.heading("Denials", len(a.Denials))
	for _, d := range a.Denials {
		out.quote(fmt.Sprintf("%s %s, last %s ago", d.Reason, report.Plural(int(d.Count), "time", "times"), age(r.now, d.Time)), d.Message)
	}
	out.heading("Other findings", len(a.Findings))
	for _, f := range a.Findings {
		out.line("  %s: %s [%s]", f.Severity, f.Message, f.Rule)
		if f.Field != "" {
			out.line("    field: %s", f.Field)
		}
		if f.Fix != "" {
			out.line("    fix: %s", f.Fix)
		}
	}
}

func (r *Result) writeList(out textWriter) {
	checked := report.Plural(r.Checked, "Ray object", "Ray objects")
	if len(r.Objects) == 0 {
		out.line("Nothing is stuck among %s.", checked)
		return
	}
	var idle, denied int
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tNAME\tIDLE GPUS\tAGE\tSTATE\tCAUSE\tSUMMARY")
	for _, a := range r.Objects {
		old := age(r.now, a.Created)
		if idle += int(a.IdleGPUs); a.State == Denied {
			old = "-"
			denied++
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\n", a.Namespace, report.Printable(a.argument()), a.IdleGPUs, old, a.State, a.Cause, report.Printable(a.Summary))
	}
	_ = table.Flush() // The writer below it keeps the error.
	summary := fmt.Sprintf("%d of %s stuck, holding %s idle", len(r.Objects)-denied, checked, report.Plural(idle, "GPU", "GPUs"))
	if denied > 0 {
		summary += fmt.Sprintf("; %d denied", denied)
	}
	fmt.Fprintf(out, "\n%s. Name one for its evidence and fix.\n", summary)
}
