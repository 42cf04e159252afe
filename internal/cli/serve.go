package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"raygate.io/raygate/internal/server"
	"raygate.io/raygate/internal/state"
)

// The headroom and the floor leave hundreds of requests between collections, and the process within 64 MiB resident, over half
// of which is the binary's own pages. The burst leaves it within 256 MiB.
var servePacing = pacing{headroom: 10 << 20, floor: 25 << 20, burst: 170 << 20}

type serveFlags struct {
	server.Options
	selfManaged            server.SelfManaged
	kubeconfig, certSecret string
	logLevel               string
	standalone             bool
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the admission webhook",
		Long: "Run the admission webhook: /mutate and /validate over TLS; /healthz, /readyz and /metrics over HTTP.\n" +
			"The policy, the lock and the certificate are read again when they change. An address of 0 turns its listener off.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.PolicyPath, "policy", "", "policy `file` (default: the built-in policy)")
	flags.StringVar(&f.LockPath, "lock", "", "`file` that raygate images lock wrote (default: none)")
	flags.StringVar(&f.Address, "address", ":9443", "`host:port` of /mutate and /validate")
	flags.StringVar(&f.HealthAddress, "health-address", ":8081", "`host:port` of /healthz and /readyz")
	flags.StringVar(&f.MetricsAddress, "metrics-address", ":8080", "`host:port` of /metrics")
	flags.StringVar(&f.CertDir, "cert-dir", filepath.Join(os.TempDir(), "k8s-webhook-server", "serving-certs"), "`folder` that holds tls.crt and tls.key")
	flags.BoolVar(&f.standalone, "standalone", false, "connect to no cluster, and so know no queues")
	flags.BoolVar(&f.Events, "events", false, "record denials as Kubernetes Events; the webhooks must then declare sideEffects: NoneOnDryRun")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default: $KUBECONFIG, ~/.kube/config, or the pod's ServiceAccount)")
	flags.DurationVar(&f.ShutdownDelay, "shutdown-delay", 2*time.Second, "how long to go on taking requests after SIGTERM")
	flags.StringVar(&f.logLevel, "log-level", "info", "lowest `level` to log: debug, info, warn or error")
	flags.StringVar(&f.certSecret, "cert-secret", "", "issue and renew the certificate in this existing Secret, given as `namespace/name`")
	flags.StringVar(&f.selfManaged.Service, "service", "", "with --cert-secret: `name` of the Service, in the Secret's namespace")
	flags.StringVar(&f.selfManaged.Mutating, "mutating-configuration", "", "with --cert-secret: `name` of the MutatingWebhookConfiguration")
	flags.StringVar(&f.selfManaged.Validating, "validating-configuration", "", "with --cert-secret: `name` of the ValidatingWebhookConfiguration")
	flags.StringSliceVar(&f.Without, "without", nil, "do not watch these `groups` of kinds: "+strings.Join(state.Permissions, ", "))
	addReleaseFlags(cmd, &f.Releases, "the cluster's")
	cmd.MarkFlagsRequiredTogether("cert-secret", "service", "mutating-configuration", "validating-configuration")
	cmd.MarkFlagsMutuallyExclusive("standalone", "cert-secret")
	cmd.MarkFlagsMutuallyExclusive("standalone", "kubeconfig")
	cmd.MarkFlagsMutuallyExclusive("standalone", "events")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("--log-level is %q, not debug, info, warn or error", f.logLevel)
	}
	for _, group := range f.Without {
		if !slices.Contains(state.Permissions, group) {
			return fmt.Errorf("--without has %q, which is none of %s", group, strings.Join(state.Permissions, ", "))
		}
	}
	f.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	server.CaptureLogs(f.Log)
	tuneGC(servePacing)
	if f.certSecret != "" {
		f.SelfManaged = &f.selfManaged
		if f.selfManaged.Namespace, f.selfManaged.Secret, _ = strings.Cut(f.certSecret, "/"); f.selfManaged.Namespace == "" || f.selfManaged.Secret == "" {
			return fmt.Errorf("--cert-secret is %q, not namespace/name", f.certSecret)
		}
	}
	if err := f.findCluster(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	return server.Run(ctx, f.Options)
}

func (f *serveFlags) findCluster() error {
	if f.standalone {
		return nil
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("found no cluster: give --kubeconfig, set KUBECONFIG, or run with --standalone")
	} else if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	f.Cluster = config
	return nil
}
