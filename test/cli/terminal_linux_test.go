package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// onTerminal returns what validate shows on a pseudo-terminal, when its input takes a while to end.
func onTerminal(t *testing.T, wait time.Duration, env ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer screen.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)

	cmd := exec.CommandContext(t.Context(), binary, "validate", "-")
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"TERM=xterm"}, env...), terminal, terminal
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	require.NoError(t, terminal.Close())
	// This is more than a pipe holds, so the run has begun by the time it is written.
	_, err = io.WriteString(stdin, warned+strings.Repeat("# padding\n", 200_000))
	require.NoError(t, err)
	time.Sleep(wait)
	require.NoError(t, stdin.Close())
	shown, _ := io.ReadAll(screen) // It ends with EIO once the other side is closed.
	require.NoError(t, cmd.Wait())
	return string(shown)
}

func TestColorOnATerminal(t *testing.T) {
	t.Parallel()
	assert.Contains(t, onTerminal(t, 0), "\x1b[1;33mwarning:")
	assert.NotContains(t, onTerminal(t, 0, "NO_COLOR=1"), "\x1b[0m")
	assert.NotContains(t, onTerminal(t, 0, "TERM=dumb"), "\x1b")
}

func TestLongRunsShowProgress(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, "checking file 1 of 1[^\n]*\r\x1b\\[K<stdin>:20:17: warning", onTerminal(t, time.Second, "NO_COLOR=1"))
}
