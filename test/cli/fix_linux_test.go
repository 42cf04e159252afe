package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const nobody = 65534

// runUnprivileged runs raygate as a user whom permissions bind. Under root, that user is given the files first.
func (r *repo) runUnprivileged(args ...string) string {
	cmd := exec.CommandContext(r.t.Context(), binary, args...)
	cmd.Dir = r.dir
	if os.Geteuid() == 0 {
		r.exec(0, "chown", "-R", fmt.Sprintf("%d:%d", nobody, nobody), ".")
		r.exec(0, "chmod", "a+x", filepath.Dir(binary), filepath.Dir(r.dir))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := cmd.CombinedOutput()
	require.Equal(r.t, 1, cmd.ProcessState.ExitCode(), "%v: %s", err, out)
	return string(out)
}

func TestFixGoesOnPastWhatItMustNotWrite(t *testing.T) {
	r := newRepo(t, files{"a/job.yaml": faulty, "b.yaml": faulty, "c.yaml": faulty, "d.yaml": faulty})
	require.NoError(t, errors.Join(os.Chmod(r.path("a"), 0o555), os.Chmod(r.path("b.yaml"), 0o444), os.Link(r.path("c.yaml"), r.path("c.old"))))
	t.Cleanup(func() { assert.NoError(t, os.Chmod(r.path("a"), 0o755)) })
	out := r.runUnprivileged("validate", "--fix", ".")
	for name, reason := range map[string]string{"a/job.yaml": "folder cannot be written: permission denied", "b.yaml": "read-only", "c.yaml": "hard link"} {
		assert.Regexp(t, name+`:\d+: did not repair .*`+reason, out)
		assert.Equal(t, faulty, r.read(name))
	}
	assert.Equal(t, repaired, r.read("d.yaml"))
	assert.Contains(t, r.run(1, "validate", "--fix", "b.yaml").stderr, "read-only", "for root too")
}

func TestFixKeepsTheOwner(t *testing.T) {
	r := newRepo(t, files{"job.yaml": faulty})
	// Only root can give a file away. Others can give it to any of their groups.
	user, group := nobody, nobody
	if os.Geteuid() != 0 {
		groups, err := os.Getgroups()
		require.NoError(t, err)
		user, group = os.Geteuid(), append([]int{os.Getegid()}, groups...)[len(groups)]
	}
	require.NoError(t, os.Chown(r.path("job.yaml"), user, group))
	r.run(0, "validate", "--fix", ".")
	assert.Equal(t, repaired, r.read("job.yaml"))
	assert.Equal(t, fmt.Sprintf("%d:%d\n", user, group), r.exec(0, "stat", "--format=%u:%g", "job.yaml").stdout)
}

func TestInterruptedFixLeavesWholeFilesOnly(t *testing.T) {
	content := files{}
	for i := range 300 {
		content[fmt.Sprintf("%03d.yaml", i)] = faulty
	}
	r := newRepo(t, content)
	watch, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	require.NoError(t, err)
	events := os.NewFile(uintptr(watch), "inotify")
	defer events.Close()
	_, err = unix.InotifyAddWatch(watch, r.dir, unix.IN_CREATE)
	require.NoError(t, err)

	// Nothing reads the notes, so the run cannot get to its end before the signal comes.
	unread, notes, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	defer notes.Close()
	cmd := exec.CommandContext(t.Context(), binary, "validate", "--fix", ".")
	cmd.Dir, cmd.Stderr = r.dir, notes
	require.NoError(t, cmd.Start())
	require.NoError(t, events.SetReadDeadline(time.Now().Add(hangAfter)))
	_, err = events.Read(make([]byte, 4096))
	require.NoError(t, err, "a temporary file appears")
	// A shell starts its background jobs deaf to Ctrl-C.
	stop := syscall.SIGINT
	if signal.Ignored(stop) {
		stop = syscall.SIGTERM
	}
	require.NoError(t, cmd.Process.Signal(stop))
	require.EqualError(t, cmd.Wait(), "signal: "+stop.String())

	entries, err := os.ReadDir(r.dir)
	require.NoError(t, err)
	for _, entry := range entries {
		require.True(t, strings.HasSuffix(entry.Name(), ".yaml"), entry.Name())
		assert.Contains(t, []string{faulty, repaired}, r.read(entry.Name()))
	}
}
