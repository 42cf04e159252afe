package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/policyview"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/schemas"
)

func newPolicyCommand() *cobra.Command {
	// Without RunE, cobra would take an unknown subcommand for a request for help, and exit with 0.
	cmd := &cobra.Command{Use: "policy", Short: "Work with policy files", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(newPolicyCheckCommand(), &cobra.Command{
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

type policyCheckFlags struct {
	cluster              clusterFlags
	live                 bool
	configMap, namespace string
	labels               map[string]string
}

func newPolicyCheckCommand() *cobra.Command {
	var f policyCheckFlags
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check a policy, compile its custom rules, or show what is in force in a namespace",
		Long: `FILE is a policy file, values for raygate's Helm chart, or the chart's ConfigMap; - is standard input.
With --cluster and no FILE, the live ConfigMap is checked.`,
		Example: `  raygate policy check values.yaml
  raygate policy check --cluster --namespace team-a`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.cluster.registerKubeconfig(cmd)
	flags.BoolVar(&f.live, "cluster", false, "read the namespace's labels from the cluster, and without FILE the policy too")
	flags.StringVar(&f.configMap, "configmap", "raygate-system/raygate-policy", "the `namespace/name` of the live policy's ConfigMap")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "print the policy in force in the namespace with this `name`")
	flags.StringToStringVar(&f.labels, "namespace-labels", nil, "that namespace's labels, as `key=value,…`")
	return cmd
}

func (f *policyCheckFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0 && !f.live:
		return errors.New("name a file, or use --cluster to check the live policy")
	case f.namespace == "" && f.labels != nil:
		return errors.New("--namespace-labels needs --namespace")
	case cmd.Flags().Changed("namespace"):
		if err := checkNamespaces(f.namespace); err != nil {
			return err
		}
	}
	name, p, err := f.read(cmd, args)
	if err != nil {
		return err
	} else if slips := p.Slips(); len(slips) > 0 {
		return eachLine(name, strings.Join(slips, "\n"))
	}
	if f.namespace == "" {
		return summarizePolicy(cmd.OutOrStdout(), report.Printable(name), p)
	}
	labels, err := f.namespaceLabels(cmd.Context())
	if err != nil {
		return err
	}
	text, err := policyview.InForce(p, f.namespace, labels, time.Now())
	if err != nil {
		return err
	}
	return writeLines(cmd.OutOrStdout(), text)
}

func summarizePolicy(out io.Writer, name string, p *policy.Policy) error {
	for i := range p.Overrides {
		if o := &p.Overrides[i]; o.Expired(time.Now()) {
			fmt.Fprintf(out, "%s: %s expired on %s, and no longer applies\n", name, o, o.Expires)
		}
	}
	for i, exception := range p.Exceptions {
		if exception.Expired(time.Now()) {
			fmt.Fprintf(out, "%s: exceptions[%d] expired on %s, and no longer applies\n", name, i, exception.Expires)
		}
	}
	_, err := fmt.Fprintf(out, "%s: valid; mode %s, %d custom rules, %d overrides, %d exceptions\n",
		name, p.Mode, len(p.AllCustom()), len(p.Overrides), len(p.Exceptions))
	return err
}

// writeLines prints text that quotes the policy, so that nothing in it can steer the terminal.
func writeLines(out io.Writer, text string) error {
	for line := range strings.Lines(text) {
		if _, err := fmt.Fprintln(out, report.Printable(strings.TrimSuffix(line, "\n"))); err != nil {
			return err
		}
	}
	return nil
}
