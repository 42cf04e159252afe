package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/schemas"
)

func newPolicyCommand() *cobra.Command {
	// Without RunE, cobra would take an unknown subcommand for a request for help, and exit with 0.
	cmd := &cobra.Command{Use: "policy", Short: "Work with policy files", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(&cobra.Command{
		Use:   "check FILE",
		Short: "Check a policy file, and compile its custom rules",
		Args:  cobra.ExactArgs(1),
		RunE:  checkPolicy,
	}, &cobra.Command{
		Use:   "schema",
		Short: "Print the policy file's JSON Schema, for editors",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(schemas.Policy)
			return err
		},
	})
	return cmd
}

func checkPolicy(cmd *cobra.Command, args []string) error {
	p, err := loadPolicy(args[0])
	if err != nil {
		return err
	}
	if slips := p.Slips(); len(slips) > 0 {
		return errors.New(args[0] + ": " + strings.Join(slips, "\n"+args[0]+": "))
	}
	name := report.Printable(args[0])
	for i, exception := range p.Exceptions {
		if exception.Expired(time.Now()) {
			fmt.Fprintf(cmd.OutOrStdout(), "%s: exceptions[%d] expired on %s, and no longer applies\n", name, i, exception.Expires)
		}
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: valid; mode %s, %d custom rules, %d overrides, %d exceptions\n",
		name, p.Mode, len(p.Custom), len(p.Overrides), len(p.Exceptions))
	return err
}
