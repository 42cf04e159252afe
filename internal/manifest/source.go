// Package manifest finds manifests, reads them as kubectl does, and knows where each field is written.
package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
)

// MaxStreamBytes limits standard input and pipes. Unlike files they are held in memory, since input is read
// twice: a queue may come after the job that needs it.
const MaxStreamBytes = 256 << 20

// StdinName is what standard input is called in findings.
const StdinName = "<stdin>"

// Source is a file or a stream.
type Source struct {
	Name string
	// Found says that the file was met in a folder rather than named, so it may have nothing to do with Ray.
	Found bool
	// Stream says that there is no file to read again or to write to.
	Stream bool

	Form Form
	// Origin is set for what Helm or Kustomize has rendered. Name is then the file that describes it.
	Origin Origin

	// These are set for Found files only. The path is absolute.
	inChart, patch bool
	path           string
	layout         *layout

	held      []byte
	variables map[string]string

	// chunks holds a small file after its first reading, if room, which a run's sources share, has allowed that.
	chunks []*Chunk
	room   *atomic.Int64
}

func (s *Source) open() (io.ReadCloser, error) {
	if s.held != nil {
		return io.NopCloser(bytes.NewReader(s.held)), nil
	}
	// Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever.
	return os.OpenFile(s.Name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Content returns the source's bytes as they are stored. Since the caller may rewrite them, the source is read
// anew from then on.
func (s *Source) Content() ([]byte, error) {
	s.chunks, s.room = nil, nil
	r, err := s.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return readAll(s.Name, r)
}

func readAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxStreamBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > MaxStreamBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, the most that is held in memory; split it into files", name, MaxStreamBytes>>20)
	}
	return data, nil
}

// ReadFile reads a file or a pipe that the user named. Unlike os.ReadFile it cannot hang or read without end.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().Type()&^os.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	return (&Source{Name: path}).Content()
}
