package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWaitForReportsAnEarlyExitWithTheLogs(t *testing.T) {
	scope, err := NewScope()
	require.NoError(t, err)
	defer scope.Close()
	p, err := scope.Start([]string{"REASON=no certificate"}, "sh", "-c", `echo "$REASON" >&2; exit 3`)
	require.NoError(t, err)

	err = p.WaitFor(func() error { return errors.New("not ready") })
	require.ErrorContains(t, err, "exit status 3")
	require.ErrorContains(t, err, "no certificate")
}

// The test binary runs itself as the owner of a scope, and kills that owner. Both of the owner's children hold a
// named pipe open, which reaches its end only when they are gone.
func TestNothingOutlivesAKilledTestBinary(t *testing.T) {
	const variable = "RAYGATE_TEST_PIPE"
	if pipe := os.Getenv(variable); pipe != "" {
		ownScope(t, pipe)
		return
	}
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), variable+"="+path)
	stdout, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	pipe, err := os.Open(path)
	require.NoError(t, err)
	defer pipe.Close()
	dir, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	dir = strings.TrimSpace(dir)
	require.DirExists(t, dir)
	_, err = io.ReadFull(pipe, make([]byte, len("up\nup\n")))
	require.NoError(t, err)

	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())

	rest, err := io.ReadAll(pipe)
	require.NoError(t, err)
	assert.Empty(t, string(rest), "a child ran to its end")
	assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.NoDirExists(t, dir) }, Patience, 10*time.Millisecond)
}

func ownScope(t *testing.T, pipe string) {
	const child = `exec >"$0"; echo up; for i in $(seq 600); do sleep 0.1; done; echo survived`
	scope, err := NewScope()
	require.NoError(t, err)
	_, err = scope.Start(nil, "sh", "-c", child, pipe)
	require.NoError(t, err)
	tethered, err := scope.Tether("sh")
	require.NoError(t, err)
	require.NoError(t, exec.Command(tethered.Path, "-c", child, pipe).Start())
	fmt.Println(scope.Dir)
	time.Sleep(Patience)
	scope.Close()
}
