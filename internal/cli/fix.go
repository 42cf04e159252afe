package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/fix"
	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
)

// repair makes the repairs or prints their diff, tells them on standard error, and returns how many there are.
func repair(cmd *cobra.Command, linter *lint.Linter, sources []*manifest.Source, diffOnly bool) (int, error) {
	for _, source := range sources {
		if source.Stream && !diffOnly {
			return 0, fmt.Errorf("--fix cannot write to the pipe %s; use --diff, or name a file", source.Name)
		}
	}
	files, err := fix.Plan(linter, sources)
	if err != nil {
		return 0, err
	}
	made := 0
	for _, file := range files {
		if !diffOnly {
			file.Write()
		} else if err := printDiff(cmd.OutOrStdout(), file.Diff()); err != nil {
			return made, err
		}
		made += file.Made()
		for _, note := range file.Notes {
			if !diffOnly || note.Declined != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), report.Printable(fmt.Sprintf("%s:%d: %s", file.Source.Name, note.Line, note)))
			}
		}
	}
	return made, nil
}

// printDiff keeps the bytes exact, for `git apply`, except on a terminal, which they could control.
func printDiff(w io.Writer, diff string) error {
	if !isTerminal(w) {
		_, err := io.WriteString(w, diff)
		return err
	}
	for line := range strings.Lines(diff) {
		fmt.Fprintln(w, report.Printable(strings.TrimRight(line, "\r\n")))
	}
	return nil
}
