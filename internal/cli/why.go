package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/why"
)

type whyFlags struct {
	kubeconfig                *clientcmd.ClientConfigLoadingRules
	overrides                 clientcmd.ConfigOverrides
	format, policy, lock      string
	allNamespaces, secretKeys bool
}

func newWhyCommand() *cobra.Command {
	f := whyFlags{kubeconfig: clientcmd.NewDefaultClientConfigLoadingRules()}
	cmd := &cobra.Command{
		Use:   "why [KIND[/NAME]]",
		Short: "Explain why a live Ray object is not running, or list those that are stuck",
		Long: `Follow a RayJob, RayCluster, RayService or RayCronJob through its queue, cluster, pods and events, and
print the first thing that blocks it, with the evidence, the field and the fix. Without a name, list
what is stuck, ordered by the GPUs held idle. It changes nothing, and a tenant's rights are enough.

Exit status: 0 nothing is stuck, 1 something is, 2 could not run.`,
		Example: `  raygate why rayjob/train
  raygate why -n team-a
  raygate why --all-namespaces --format json`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: cobra.FixedCompletions(strings.Fields(strings.ToLower(strings.Join(why.Kinds, " "))), cobra.ShellCompDirectiveNoFileComp),
		RunE:              f.run,
	}
	flags := cmd.Flags()
	addChoice(cmd, &f.format, "format", "how to print the answer", "text", "json")
	flags.VarP(flags.Lookup("format").Value, "output", "o", "the same as --format")
	addPolicyFlag(cmd, &f.policy)
	addLockFlag(cmd, &f.lock)
	flags.StringVar(&f.kubeconfig.ExplicitPath, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, else ~/.kube/config, else the pod's account)")
	clientcmd.BindOverrideFlags(&f.overrides, flags, clientcmd.RecommendedConfigOverrideFlags(""))
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "list what is stuck in all namespaces")
	flags.BoolVar(&f.secretKeys, "secret-keys", false, "read Secrets whole, to check the names of their keys; otherwise only their metadata is read")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	return cmd
}

func (f *whyFlags) run(cmd *cobra.Command, args []string) (err error) {
	options := why.Options{SecretKeys: f.secretKeys}
	if options.Kind, options.Name, err = parseObject(args); err != nil {
		return err
	} else if options.Name != "" && f.allNamespaces {
		return errors.New("an object is named within one namespace; use --namespace, or leave the name out")
	} else if err := checkNamespaces(f.overrides.Context.Namespace); err != nil && cmd.Flags().Changed("namespace") {
		return err
	}
	if options.Policy, err = loadPolicy(f.policy); err != nil {
		return err
	}
	if options.Lock, err = loadLock(f.lock, f.policy); err != nil {
		return err
	}
	client, namespace, err := f.connect()
	if err != nil {
		return err
	}
	if options.Now = time.Now(); !f.allNamespaces {
		options.Namespace = namespace
	}
	result, err := why.Run(cmd.Context(), client, options)
	if err != nil {
		return err
	}
	write := result.WriteText
	if f.format == "json" {
		write = result.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil || !result.Stuck() {
		return err
	}
	return errFindings
}

// connect takes all of kubectl's flags, as a plugin should.
func (f *whyFlags) connect() (*kube.Client, string, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.kubeconfig, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster to read: set --kubeconfig or KUBECONFIG, or choose a context with --context")
	} else if err != nil {
		return nil, "", fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	namespace, _, namespaceErr := loader.Namespace()
	client, err := kube.New(config)
	return client, namespace, cmp.Or(namespaceErr, err)
}

// parseObject takes KIND/NAME, KIND NAME, KIND alone or nothing.
func parseObject(args []string) (kind, name string, err error) {
	if len(args) == 0 {
		return "", "", nil
	}
	word, name, named := strings.Cut(strings.Join(args, "/"), "/")
	if kind, err = why.ParseKind(word); err != nil {
		return "", "", fmt.Errorf("%w; name an object as in rayjob/NAME", err)
	}
	// A denial may be recorded under a generateName, which can end with a hyphen.
	if named && !kubename.Subdomain(strings.TrimSuffix(name, "-")) {
		return "", "", fmt.Errorf("%q is not the name of one %s", name, kind)
	}
	return kind, name, nil
}
