package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/report"
)

// writeFiles writes the SARIF file that was asked for and, in a step of GitHub Actions, adds to the step's summary.
func (f *outputFlags) writeFiles(cmd *cobra.Command, r *report.Report, options report.Options) error {
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" && f.format == "github" {
		// A container step may be unable to write there, which is no reason to fail a clean run.
		if err := appendTo(path, r.StepSummary()); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), report.Printable("raygate: no step summary: "+err.Error()))
		}
	}
	if f.sarif == "" {
		return nil
	}
	// `--sarif *.yaml` must not cost a manifest.
	if info, err := os.Stat(f.sarif); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, err := os.ReadFile(f.sarif); err == nil && !bytes.Contains(old, []byte(`"runs"`)) {
			return fmt.Errorf("--sarif: %s is not a SARIF file, so it is not overwritten", f.sarif)
		}
	}
	var log bytes.Buffer
	options.Format = "sarif"
	if err := r.Write(&log, options); err != nil {
		return err
	}
	if err := os.WriteFile(f.sarif, log.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--sarif: %w", err)
	}
	return nil
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
