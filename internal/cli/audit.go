package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"raygate.io/raygate/internal/audit"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

const policyReportFormat = "policyreport"

type auditFlags struct {
	output                                 outputFlags
	policy, kubeconfig, context, namespace string
	releases                               []platform.Target
}

func newAuditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Report what a policy would deny in a live cluster",
		Long: `Judge the Ray objects of a live cluster as if each were created today under the policy, whatever
its mode. The audit changes nothing, and does not need the webhook to be installed.

Exit status: 0 clean or warnings only, 1 findings that fail the run, 2 could not run.`,
		Example: `  raygate audit --policy stricter.yaml
  raygate audit --kuberay 1.8
  raygate audit --context staging -n team-a --format json
  raygate audit --format policyreport | kubectl apply --server-side -f -`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.output.register(cmd, policyReportFormat)
	flags := cmd.Flags()
	flags.StringVar(&f.policy, "policy", "", "the policy `file` (default "+defaultPolicyFile+" if it exists, else the built-in policy)")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, else ~/.kube/config, else the pod's account)")
	flags.StringVar(&f.context, "context", "", "the `name` of the kubeconfig context to use")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "audit only the namespace of this `name`")
	flags.BoolP("all-namespaces", "A", false, "audit all namespaces, which is the default")
	addReleaseFlags(cmd, &f.releases, "the cluster's")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("namespace") && !kubename.DNSLabel(f.namespace) {
		return fmt.Errorf("--namespace %q is not a namespace's name", f.namespace)
	}
	p, err := loadPolicy(f.policy)
	if err != nil {
		return err
	}
	config, err := f.restConfig()
	if err != nil {
		return err
	}
	result, err := audit.Run(cmd.Context(), config, audit.Options{Policy: p, Releases: f.releases, Namespace: f.namespace, Now: time.Now()})
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "raygate: note:", report.Printable(note))
	}
	return f.print(cmd, result, p)
}

func (f *auditFlags) restConfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster to audit: set --kubeconfig or KUBECONFIG, or choose a context with --context")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return config, nil
}

func (f *auditFlags) print(cmd *cobra.Command, result *audit.Result, p *policy.Policy) error {
	out, r := cmd.OutOrStdout(), result.Report()
	var err error
	switch f.output.format {
	case "text":
		err = result.WriteText(out, f.output.color == "always" || f.output.color == "auto" && os.Getenv("NO_COLOR") == "" && isTerminal(out))
	case policyReportFormat:
		err = result.WritePolicyReports(out)
		fmt.Fprintln(cmd.ErrOrStderr(), r.Summary())
	default:
		return f.output.print(cmd, r, p)
	}
	if err == nil && r.Fails(finding.Severity(f.output.failOn)) {
		return errFindings
	}
	return err
}
