package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
)

// outputFlags are the flags of the commands that print a report.
type outputFlags struct {
	format, failOn, color, sarif string
	failOnUnchecked              bool
}

// register adds the flags. A command that writes further formats itself names them.
func (f *outputFlags) register(cmd *cobra.Command, moreFormats ...string) {
	addChoice(cmd, &f.format, "format", "how to print the findings", append(report.Formats(), moreFormats...)...)
	addChoice(cmd, &f.failOn, "fail-on", "the least severity that fails the run", string(finding.Error), string(finding.Warning))
	addChoice(cmd, &f.color, "color", "when to color text; auto means on a terminal, unless NO_COLOR is set", "auto", "always", "never")
}

// print writes the report, and returns errFindings if it fails the run.
func (f *outputFlags) print(cmd *cobra.Command, r *report.Report, p *policy.Policy) error {
	out := cmd.OutOrStdout()
	options := report.Options{
		Format: f.format, FailOn: finding.Severity(f.failOn), FailOnUnchecked: f.failOnUnchecked, Version: buildVersion(), Rules: describeRules(p),
		Color: f.color == "always" || f.color == "auto" && os.Getenv("NO_COLOR") == "" && isTerminal(out),
	}
	if err := r.Write(out, options); err != nil {
		return err
	}
	if err := f.writeFiles(cmd, r, options); err != nil {
		return err
	}
	// These formats have no place for the summary, without which an empty run looks like a clean one.
	if f.format != "text" && f.format != "github" && r.HasCaveats() {
		fmt.Fprintln(cmd.ErrOrStderr(), r.Summary())
	}
	if r.Fails(options.FailOn) {
		return errFindings
	}
	return nil
}

func describeRules(p *policy.Policy) []report.Rule {
	var rules []report.Rule
	for _, rule := range validate.Rules() {
		rules = append(rules, report.Rule{ID: rule.ID, Summary: rule.Summary, Severity: rule.Severity})
	}
	for _, rule := range p.AllCustom() {
		rules = append(rules, report.Rule{ID: rule.ID, Summary: rule.Message, Severity: rule.Severity, Custom: true})
	}
	return rules
}

// isTerminal reports whether w is a terminal that understands escape sequences.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A run that ends within progressDelay shows no progress.
const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// newProgress returns a function that keeps a line on the terminal up to date, and one that removes the line.
// The first is nil if w is no terminal.
func newProgress(w io.Writer, start time.Time, files int) (update func(*report.Report), done func()) {
	if !isTerminal(w) {
		return nil, func() {}
	}
	next, shown := start.Add(progressDelay), false
	update = func(r *report.Report) {
		if now := time.Now(); now.After(next) {
			next, shown = now.Add(progressInterval), true
			fmt.Fprintf(w, "%schecking file %d of %d, %d Ray objects so far", clearLine, r.Files, files, r.Objects)
		}
	}
	return update, func() {
		if shown {
			fmt.Fprint(w, clearLine)
		}
	}
}
