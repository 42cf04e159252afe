package cli

import "github.com/spf13/cobra"

func newMutateCommand() *cobra.Command {
	var input inputFlags
	var format string
	cmd := &cobra.Command{
		Use:   "mutate [flags] PATH...",
		Short: "Print manifests with the webhook's mutations applied",
		Long: `Print manifests with the webhook's mutations applied, and tell each change on standard error.
PATH is a file, a folder, or - for standard input. No file is changed.`,
		Example: "  raygate mutate --queue team-a job.yaml | kubectl apply -f -",
		RunE: func(cmd *cobra.Command, paths []string) error {
			linter, sources, err := input.open(cmd, paths)
			if err != nil {
				return err
			}
			ok, err := linter.Mutate(sources, format == "json", cmd.OutOrStdout(), cmd.ErrOrStderr())
			if err == nil && !ok {
				return errFindings
			}
			return err
		},
	}
	input.register(cmd)
	addChoice(cmd, &format, "format", "yaml prints all the input; json prints the Ray objects, one a line", "yaml", "json")
	return cmd
}
