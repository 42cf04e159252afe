package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"raygate.io/raygate/internal/manifest"
)

// timeLimit ends a template that loops without end.
const timeLimit = 2 * time.Minute

// noProxy has a port that cannot exist, so a request fails before any connection is tried.
const noProxy = "http://127.0.0.1:65536"

// offline keeps the tools from plugins, the network and the user's cluster.
var offline = []string{
	"HELM_NO_PLUGINS=1", "HELM_PLUGINS=" + os.DevNull, "KUSTOMIZE_PLUGIN_HOME=" + os.DevNull, "KUBECONFIG=" + os.DevNull,
	"GIT_ALLOW_PROTOCOL=none", "HTTP_PROXY=" + noProxy, "HTTPS_PROXY=" + noProxy, "http_proxy=" + noProxy, "https_proxy=" + noProxy, "NO_PROXY=", "no_proxy=",
}

// refusal is what a tool has said of input that it does not take.
type refusal string

func (r refusal) Error() string { return string(r) }

// needsNetwork reports whether the tool failed only because it was kept offline.
func (r refusal) needsNetwork() bool { return strings.Contains(string(r), "proxyconnect") }

// run returns what a tool prints. If the tool ran and failed, the error is a refusal.
func run(ctx context.Context, program string, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	stdout, stderr := &capped{room: manifest.MaxStreamBytes}, &capped{room: 1 << 20}
	cmd := exec.CommandContext(limited, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), offline...), stdout, stderr, time.Second
	err := cmd.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return stdout.data.Bytes(), nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("--render needs %s on the PATH", program)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, refusal(fmt.Sprintf("it was still running after %.0f minutes", timeLimit.Minutes()))
	case stdout.room < 0:
		return nil, refusal(fmt.Sprintf("its output is larger than %d MiB", manifest.MaxStreamBytes>>20))
	case !exited:
		return nil, fmt.Errorf("cannot run %s: %w", program, err)
	}
	// Warnings come before the error, and advice on the tool's own flags after it.
	message := "\n" + stderr.data.String()
	if _, after, ok := strings.Cut(message, "\nError: "); ok {
		message = after
	}
	message, _, _ = strings.Cut(message, "Use --debug")
	return nil, refusal(cmp.Or(strings.Join(strings.Fields(message), " "), err.Error()))
}

// brief keeps the end of a message, where both tools put the cause.
func (r refusal) brief() string {
	const most = 300
	if runes := []rune(r); len(runes) > most {
		return "…" + string(runes[len(runes)-most:])
	}
	return string(r)
}

// capped is a buffer that fails once it is full.
type capped struct {
	data bytes.Buffer
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room < 0 {
		return 0, io.ErrShortWrite
	}
	return c.data.Write(p)
}
