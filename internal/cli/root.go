// Package cli holds raygate's subcommands: their flags, streams and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/report"
)

const (
	exitFindings  = 1
	exitCannotRun = 2
)

// errFindings ends a command that has already printed the findings that fail the run.
var errFindings = errors.New("findings fail the run")

// pluginName is the name under which kubectl runs the program for `kubectl raygate`.
const pluginName = "kubectl-raygate"

// Run runs the command line of a program and returns its exit status.
func Run(program string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "raygate",
		Short:         "Fill in and check KubeRay objects, as an admission webhook or on files",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if strings.TrimSuffix(filepath.Base(program), ".exe") == pluginName {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl raygate"}
	}
	root.AddCommand(newValidateCommand(), newMutateCommand(), newWhyCommand(), newAuditCommand(), newSnapshotCommand(), newImagesCommand(), newVersionCommand(), newServeCommand(), newRulesCommand(), newExplainCommand(), newPolicyCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		// An error may hold the name of a file that was only found.
		for line := range strings.Lines("raygate: " + err.Error()) {
			fmt.Fprintln(stderr, report.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		}
		return exitCannotRun
	}
}
