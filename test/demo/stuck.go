package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/release"
)

// showStuck lets Kueue admit the first two objects, and then applies a job for which too little quota is left.
func showStuck(ctx context.Context, c *cluster.Cluster, raygate *gate.Gate, out io.Writer) error {
	fmt.Fprintln(out, "\nBuilding and starting KubeRay and Kueue, which takes minutes the first time ...")
	if err := release.StartStack(ctx, c, http.NotFoundHandler()); err != nil {
		return err
	}
	await := func(want string, ask func() string) (answer string, err error) {
		err = raygate.WaitFor(func() error {
			if answer = ask(); !strings.Contains(answer, want) {
				return fmt.Errorf("waiting for %q in: %s", want, answer)
			}
			return nil
		})
		return answer, err
	}
	if _, err := await("admitted=2", func() string {
		answer, _ := c.Kubectl(ctx, "", "get", "clusterqueue", "shared", "-o", "jsonpath=admitted={.status.admittedWorkloads}")
		return answer
	}); err != nil {
		return err
	}
	if err := (step{title: "Stuck: this RayJob is sound, but does not start.", args: "apply -f test/demo/testdata/tune.yaml"}).show(ctx, c, out); err != nil {
		return err
	}
	answer, err := await("[quota-short]", func() string {
		// It exits with 1 for what is stuck.
		answer, _ := exec.CommandContext(ctx, raygate.Binary, "why", "rayjob/tune", "--kubeconfig", c.Kubeconfig).CombinedOutput()
		return string(answer)
	})
	fmt.Fprintf(out, "\n$ raygate why rayjob/tune\n%s", answer)
	return err
}
