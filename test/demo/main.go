// Command demo starts a local API server with the webhook, and applies the examples with kubectl. It then starts
// KubeRay and Kueue, and asks why a job does not run.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/gate"
)

// step is one kubectl command.
type step struct {
	title   string
	args    string
	refused bool
}

var steps = []step{
	{title: "Mutated: a bare RayJob is queued, suspended and set to shut down.", args: "apply -f examples/rayjob.yaml"},
	{args: `get rayjob train -o custom-columns=QUEUE:.metadata.labels.kueue\.x-k8s\.io/queue-name,SUSPEND:.spec.suspend,SHUTDOWN:.spec.shutdownAfterJobFinishes`},
	{title: "Warned: this RayCluster is admitted, but will not do what it says.", args: "apply -f examples/raycluster.yaml"},
	{title: "Denied: this RayJob's workers could never join its head.", args: "apply -f examples/broken-rayjob.yaml", refused: true},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	fmt.Fprintln(out, "Starting etcd and kube-apiserver on loopback, with KubeRay's and Kueue's CRDs ...")
	c, err := cluster.Start()
	if err != nil {
		return err
	}
	defer c.Stop()
	if err := c.InstallKueueCRDs("v1beta2"); err != nil {
		return err
	}
	// The queues come first, so that raygate has them by the time it is ready.
	if err := (step{args: "apply -f examples/queues.yaml"}).show(ctx, c, out); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nBuilding raygate and installing its chart ...")
	raygate, err := gate.Install(ctx, c, "")
	if err != nil {
		return err
	}
	for _, s := range steps {
		if err := s.show(ctx, c, out); err != nil {
			return err
		}
	}
	return showStuck(ctx, c, raygate, out)
}

func (s step) show(ctx context.Context, c *cluster.Cluster, out io.Writer) error {
	fmt.Fprintln(out)
	if s.title != "" {
		fmt.Fprintln(out, "#", s.title)
	}
	args := strings.Fields(s.args)
	output, err := c.Kubectl(ctx, "", args...)
	for i, arg := range args {
		if strings.Contains(arg, `\`) {
			args[i] = "'" + arg + "'"
		}
	}
	fmt.Fprintf(out, "$ kubectl %s\n%s", strings.Join(args, " "), output)
	switch {
	case !s.refused:
		return err
	case err == nil:
		return errors.New("the object should have been denied")
	default:
		return nil
	}
}
