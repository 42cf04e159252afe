package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/snapshot"
	"raygate.io/raygate/internal/watch"
)

func newSnapshotCommand() *cobra.Command {
	var (
		cluster    clusterFlags
		policyFile string
		namespaces []string
	)
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Print a cluster's platform and context, for runs that cannot reach it",
		Long: `Print what rules need to know of a cluster: its releases, queues, namespaces, quotas, nodes and the
like. validate takes the file as one more path. It holds no value of any Secret or ConfigMap.`,
		Example: `  raygate snapshot -n team-a > cluster.yaml
  raygate validate jobs/ cluster.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, policyErr := loadPolicy(policyFile)
			client, _, clientErr := cluster.client()
			if err := cmp.Or(checkNamespaces(namespaces...), policyErr, clientErr); err != nil {
				return err
			}
			s, notes, err := snapshot.Take(cmd.Context(), client, p, watch.Scope{Namespaces: slices.Compact(slices.Sorted(slices.Values(namespaces))), SecretKeys: cluster.secretKeys})
			if err != nil {
				return fmt.Errorf("cannot read the cluster: %w", err)
			}
			printNotes(cmd, notes)
			data, err := s.YAML()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(data)
			}
			return err
		},
	}
	cluster.register(cmd)
	addPolicyFlag(cmd, &policyFile)
	cmd.Flags().StringSliceVarP(&namespaces, "namespace", "n", nil, "read only the namespaces of these `names` (default all)")
	return cmd
}
