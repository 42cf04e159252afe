package cli

import (
	"github.com/spf13/cobra"
)

type validateFlags struct {
	input    inputFlags
	output   outputFlags
	noMutate bool
}

func newValidateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{Use: "validate [flags] PATH...", Short: "Check manifests as the cluster would", RunE: f.run}
	f.input.register(cmd)
	f.output.register(cmd)
	cmd.Flags().BoolVar(&f.noMutate, "no-mutate", false, "check the objects as written, for a cluster without the webhook")
	return cmd
}

func (f *validateFlags) run(cmd *cobra.Command, paths []string) error {
	linter, sources, err := f.input.open(cmd, paths)
	if err != nil {
		return err
	}
	linter.NoMutate = f.noMutate
	progress, done := newProgress(cmd.ErrOrStderr(), linter.Now, len(sources))
	r, err := linter.Check(sources, progress)
	done()
	if err != nil {
		return err
	}
	return f.output.print(cmd, r, linter.Engine.Policy)
}
