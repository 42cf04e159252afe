// Package gate installs raygate in a test cluster as its chart does, and reads its answers.
//
// The built binary runs with the arguments, policy, certificates and permissions that the chart renders. Only its
// addresses and mount paths are changed.
package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/release"
	"raygate.io/raygate/test/internal/tools"
)

// Namespace is the release's namespace.
const Namespace = "raygate-system"

// Gate is one running replica.
type Gate struct {
	*process.Process
	// Binary is the built program, for its other commands.
	Binary string

	cluster        *cluster.Cluster
	release        *release.Release
	metricsAddress string
	unmount        context.CancelFunc
}

// Install builds raygate, installs the chart with the given YAML values, and returns once the API server calls both webhooks.
func Install(ctx context.Context, c *cluster.Cluster, values string) (g *Gate, err error) {
	g = &Gate{cluster: c}
	if g.Binary, err = tools.Build(c.Scope.Dir); err != nil {
		return nil, err
	}
	if g.release, err = release.New(ctx, c, Namespace); err != nil {
		return nil, err
	}
	if err := g.apply(ctx, values); err != nil {
		return nil, err
	}
	if err := g.start(ctx); err != nil {
		return nil, err
	}
	return g, g.WaitFor(func() error { return g.called(ctx) })
}

// Upgrade applies the chart with other values, and waits until their policy is in force. It restarts nothing.
func (g *Gate) Upgrade(ctx context.Context, values string) error {
	if err := g.apply(ctx, values); err != nil {
		return err
	}
	var digest string
	for _, object := range g.release.Objects {
		if policy, found, _ := unstructured.NestedString(object.Object, "data", "policy.yaml"); found {
			digest = fmt.Sprintf("%x", sha256.Sum256([]byte(policy)))
		}
	}
	return g.WaitFor(func() error {
		logs := g.Logs()
		if last := strings.LastIndex(logs, `"policy loaded"`); last < 0 || !strings.Contains(logs[last:], digest) {
			return errors.New("the new policy is not loaded")
		}
		return nil
	})
}

// Uninstall deletes the chart's objects and ends the process. The API server may call it for a moment longer.
func (g *Gate) Uninstall(ctx context.Context) error {
	defer g.Kill()
	g.unmount()
	return g.release.Delete(ctx)
}

func (g *Gate) apply(ctx context.Context, values string) error {
	helm, err := tools.Path("helm")
	if err != nil {
		return err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, helm, "template", "raygate", "charts/raygate", "--namespace", Namespace, "--values", "-")
	cmd.Dir, cmd.Stdin, cmd.Stderr = tools.Root(), strings.NewReader(values), &stderr
	manifests, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("rendering the chart: %w: %s", err, &stderr)
	}
	return g.release.Apply(ctx, string(manifests))
}

func (g *Gate) start(ctx context.Context) error {
	account, accountErr := g.release.Account()
	health, healthErr := process.FreeAddress()
	metrics, metricsErr := process.FreeAddress()
	args, argsErr := g.mountedArgs(ctx)
	err := errors.Join(accountErr, healthErr, metricsErr, argsErr)
	if err != nil {
		return err
	}
	// The last value of a flag wins.
	args = append(args, "--address="+g.release.Address, "--health-address="+health, "--metrics-address="+metrics)
	g.metricsAddress = metrics
	if g.Process, err = g.cluster.Scope.Start([]string{"KUBECONFIG=" + account.Kubeconfig}, g.Binary, args...); err != nil {
		return err
	}
	return g.WaitReady(health)
}

// mountedArgs mounts the container's volumes, and returns its arguments with their paths.
func (g *Gate) mountedArgs(ctx context.Context) ([]string, error) {
	// The volumes last as long as the process, which may be longer than the caller's test.
	ctx, g.unmount = context.WithCancel(context.WithoutCancel(ctx))
	container := g.release.Pod.Containers[0]
	var pairs []string
	for _, mount := range container.VolumeMounts {
		dir, err := g.release.Mount(ctx, mount.Name)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, "="+mount.MountPath, "="+dir)
	}
	var args []string
	for _, arg := range container.Args {
		args = append(args, strings.NewReplacer(pairs...).Replace(arg))
	}
	return args, nil
}

// called reports whether a request has reached both webhooks. Their verdicts do not matter.
func (g *Gate) called(ctx context.Context) error {
	probeErr := g.cluster.Client.Create(ctx, fixture.RayCluster("default"), client.DryRunAll)
	metrics, err := g.Metrics()
	for _, webhook := range []string{"mutate", "validate"} {
		if !regexp.MustCompile(`raygate_admission_requests_total\{.*webhook="` + webhook + `"`).MatchString(metrics) {
			return errors.Join(fmt.Errorf("the API server has not called /%s", webhook), probeErr, err)
		}
	}
	return nil
}

// Metrics returns the replica's metrics as text.
func (g *Gate) Metrics() (string, error) {
	response, err := http.Get("http://" + g.metricsAddress + "/metrics")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	return string(metrics), err
}
