package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/audit"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

const policyReportFormat = "policyreport"

type auditFlags struct {
	output            outputFlags
	cluster           clusterFlags
	policy, namespace string
	lock              string
	releases          []platform.Target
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
	addPolicyFlag(cmd, &f.policy)
	addLockFlag(cmd, &f.lock)
	f.cluster.register(cmd)
	flags.StringVarP(&f.namespace, "namespace", "n", "", "audit only the namespace of this `name`")
	flags.BoolP("all-namespaces", "A", false, "audit all namespaces, which is the default")
	addReleaseFlags(cmd, &f.releases, "the cluster's")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, _ []string) error {
	if err := checkNamespaces(f.namespace); err != nil && cmd.Flags().Changed("namespace") {
		return err
	}
	p, err := loadPolicy(f.policy)
	if err != nil {
		return err
	}
	lock, err := loadLock(f.lock, f.policy)
	if err != nil {
		return err
	}
	config, _, err := f.cluster.connect()
	if err != nil {
		return err
	}
	result, err := audit.Run(cmd.Context(), config, audit.Options{Policy: p, Lock: lock, Releases: f.releases, Namespace: f.namespace, SecretKeys: f.cluster.secretKeys, Now: time.Now()})
	if err != nil {
		return err
	}
	printNotes(cmd, result.Notes)
	return f.print(cmd, result, p)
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
