package process

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// Patience bounds every wait. It is long, for busy CI machines; a wait ends as soon as its condition holds.
const Patience = 2 * time.Minute

// Process is a running program.
type Process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
	err  error
}

// Start runs a program with env added to the environment, and keeps what it prints.
func (s *Scope) Start(env []string, program string, args ...string) (*Process, error) {
	base := s.Path(filepath.Base(program))
	p := &Process{cmd: exec.Command(program, args...), log: base + ".log", done: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Env, p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), s.Dir, log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	err = os.WriteFile(base+".pid", []byte(strconv.Itoa(p.cmd.Process.Pid)), 0o600)
	go func() {
		p.err = p.cmd.Wait()
		_ = os.Remove(base + ".pid") // The id may now go to another process.
		close(p.done)
	}()
	if err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

// Logs returns what the process has printed so far, on both streams.
func (p *Process) Logs() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Wait waits for the process to end, and returns nil if its exit status is 0.
func (p *Process) Wait() error {
	select {
	case <-p.done:
		return p.err
	case <-time.After(Patience):
		return fmt.Errorf("%s still runs after %s", p.cmd.Path, Patience)
	}
}

// Kill ends the process at once, if it runs, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// WaitFor waits until check returns nil. If the process ends first, or time runs out, the error holds its logs.
func (p *Process) WaitFor(check func() error) error {
	deadline := time.After(Patience)
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return fmt.Errorf("%s ended (%s): %w\n%s", p.cmd.Path, p.cmd.ProcessState, err, p.Logs())
		case <-deadline:
			return fmt.Errorf("gave up on %s: %w\n%s", p.cmd.Path, err, p.Logs())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// WaitReady waits until /readyz answers 200 on an address.
func (p *Process) WaitReady(address string) error {
	client := http.Client{Timeout: 5 * time.Second}
	return p.WaitFor(func() error {
		response, err := client.Get("http://" + address + "/readyz")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/readyz answers %s", response.Status)
		}
		return nil
	})
}

var givenAddresses sync.Map

// FreeAddress returns a loopback address with an unused port, and never the same one twice.
func FreeAddress() (string, error) {
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		address := listener.Addr().String()
		if err := listener.Close(); err != nil {
			return "", err
		}
		if _, given := givenAddresses.LoadOrStore(address, true); !given {
			return address, nil
		}
	}
}
