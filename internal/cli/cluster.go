package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/watch"
)

// clusterFlags are the flags of the commands that read a live cluster.
type clusterFlags struct {
	kubeconfig, context string
	secretKeys          bool
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.registerKubeconfig(cmd)
	cmd.Flags().BoolVar(&f.secretKeys, "secret-keys", false, "read Secrets whole, to check the names of their keys; otherwise only their metadata is read")
}

func (f *clusterFlags) registerKubeconfig(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, else ~/.kube/config, else the pod's account)")
	flags.StringVar(&f.context, "context", "", "the `name` of the kubeconfig context to use")
}

// connect returns the cluster's address and credentials, and the namespace of the kubeconfig's context.
func (f *clusterFlags) connect() (*rest.Config, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster to read: set --kubeconfig or KUBECONFIG, or choose a context with --context")
	} else if err != nil {
		return nil, "", fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}

func (f *clusterFlags) client() (*kube.Client, string, error) {
	config, namespace, err := f.connect()
	if err != nil {
		return nil, "", err
	}
	client, err := kube.New(config)
	return client, namespace, err
}

// attach has a linter take its context from the cluster.
func (f *clusterFlags) attach(cmd *cobra.Command, linter *lint.Linter) error {
	client, namespace, err := f.client()
	linter.Namespace = cmp.Or(linter.Namespace, namespace)
	linter.Cluster = func(namespaces []string) error {
		scope := watch.Scope{Namespaces: namespaces, SecretKeys: f.secretKeys}
		if err := watch.Load(cmd.Context(), client, linter.Engine.Store, scope); err != nil {
			return fmt.Errorf("cannot read the cluster: %w", err)
		}
		printNotes(cmd, watch.Gaps((*state.Store)(linter.Engine.Store).Snapshot(), scope))
		return nil
	}
	return err
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "raygate: note:", report.Printable(note))
	}
}

func checkNamespaces(names ...string) error {
	if i := slices.IndexFunc(names, func(name string) bool { return !kubename.DNSLabel(name) }); i >= 0 {
		return fmt.Errorf("--namespace %q is not a namespace's name", names[i])
	}
	return nil
}
