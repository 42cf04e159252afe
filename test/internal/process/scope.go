// Package process runs the servers that tests need, keeps their logs, and makes sure that none outlives the run.
package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// reaper waits for its standard input to close, which happens however the test binary ends: a panic, a timeout
// or SIGKILL runs no deferred call. It then kills every process that still has a pid file.
const reaper = `trap '' INT TERM HUP
read -r _
for file in "$1"/*.pid; do
  [ -f "$file" ] && kill -KILL "$(cat "$file")"
done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// Scope owns a temporary folder and the processes started in it. Both end with Close, or with the test binary.
type Scope struct {
	// Dir is free for the caller's files.
	Dir string

	reaper   *exec.Cmd
	lifeline io.Closer
	count    atomic.Int64
}

// NewScope returns an empty scope.
func NewScope() (*Scope, error) {
	dir, err := os.MkdirTemp("", "raygate-test-")
	if err != nil {
		return nil, err
	}
	s := &Scope{Dir: dir, reaper: exec.Command("sh", "-c", reaper, "reaper", dir)}
	// In a group of its own, it survives a signal sent to the whole test run.
	s.reaper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.lifeline, err = s.reaper.StdinPipe(); err != nil {
		return nil, err
	}
	return s, s.reaper.Start()
}

// Close kills what still runs and removes Dir.
func (s *Scope) Close() {
	_ = s.lifeline.Close()
	_ = s.reaper.Wait() // There is nothing to do about a folder that stays.
}

// Path returns a path in Dir that no other call returns, ending in name.
func (s *Scope) Path(name string) string {
	return filepath.Join(s.Dir, fmt.Sprintf("%d-%s", s.count.Add(1), name))
}

// Tethered is a program that a library starts, as envtest does, but that ends with the scope.
type Tethered struct {
	// Path is a script to run in the program's place.
	Path string
}

// Tether wraps a program, of which one copy at a time may run.
func (s *Scope) Tether(program string) (Tethered, error) {
	t := Tethered{s.Path(filepath.Base(program))}
	script := "#!/bin/sh\necho $$ >\"$0.pid\"\nexec '" + strings.ReplaceAll(program, "'", `'\''`) + "' \"$@\"\n"
	// A child forked while the script is open for writing would make running it fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return t, os.WriteFile(t.Path, []byte(script), 0o755)
}

// Kill ends the program at once, if it runs.
func (t Tethered) Kill() {
	file := t.Path + ".pid"
	text, _ := os.ReadFile(file) // Without the file, it was never started or is killed already.
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		_ = syscall.Kill(pid, syscall.SIGKILL)
		_ = os.Remove(file)
	}
}
