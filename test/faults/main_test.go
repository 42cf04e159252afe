// Package faults runs the built webhook through what goes wrong in a cluster. Tests that disturb the shared
// cluster take turns; those of a standalone replica run in parallel.
package faults

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

const (
	releaseNamespace = "raygate-system"
	serviceName      = "raygate.raygate-system.svc"
	// gated is the only namespace for which the API server calls the webhook.
	gated = "gated"
)

var (
	kube *cluster.Cluster
	// account has the permissions that the chart grants.
	account *cluster.Account
	binary  string
	// serviceAddress is where the API server looks for the webhook.
	serviceAddress string
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) (err error) {
		kube = c
		if binary, err = tools.Build(c.Scope.Dir); err != nil {
			return err
		}
		if account, err = c.ServiceAccount(releaseNamespace, "raygate"); err != nil {
			return err
		}
		if serviceAddress, err = process.FreeAddress(); err != nil {
			return err
		}
		return installChart(context.Background())
	})
}

// installChart leaves the webhook configurations as rendered. With no pod network, the Service becomes a name
// for loopback, so the API server still checks the certificate against the Service's name.
func installChart(ctx context.Context) error {
	if _, err := helm(ctx, "install", "--create-namespace"); err != nil {
		return err
	}
	output, err := kube.Kubectl(ctx, "", "patch", "service", "raygate", "--namespace", releaseNamespace,
		"--patch", `{"spec": {"type": "ExternalName", "externalName": "localhost"}}`)
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return kube.Apply(ctx, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+gated+"}}")
}

// helm runs a verb on the release, with the values that route the gated namespace to serviceAddress.
func helm(ctx context.Context, verb string, args ...string) (string, error) {
	path, err := tools.Path("helm")
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(serviceAddress)
	cmd := exec.CommandContext(ctx, path, append([]string{verb, "raygate", "charts/raygate", "--namespace", releaseNamespace, "--values", "-"}, args...)...)
	cmd.Dir, cmd.Env = tools.Root(), []string{"HOME=" + kube.Scope.Dir, "KUBECONFIG=" + kube.Kubeconfig, "PATH=" + os.Getenv("PATH")}
	cmd.Stdin = strings.NewReader(fmt.Sprintf(
		"{service: {port: %s}, webhook: {timeoutSeconds: 30, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}}", port, gated))
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return string(output), nil
}
