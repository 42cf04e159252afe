package fix

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/natefinch/atomic"
)

var (
	errReadOnly = errors.New("the file is read-only")
	errLinked   = errors.New("the file has another hard link, which would keep the old text")
)

// replaceFile gives a file new content in one step, and keeps its owner, mode and extended attributes. A symbolic
// link stays a link.
func replaceFile(name string, content []byte) error {
	path, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Renaming would need no permission on the file, and root needs none at all.
	if info.Mode()&0o222 == 0 {
		return errReadOnly
	}
	if err := checkReplaceable(path, info); err != nil {
		return err
	}
	defer holdSignals()()
	temporary, err := os.CreateTemp(filepath.Dir(path), ".raygate-*")
	if err != nil {
		return fmt.Errorf("the file's folder cannot be written: %w", cause(err))
	}
	defer os.Remove(temporary.Name())
	defer temporary.Close()
	if err := copyOwner(temporary, path, info); err != nil {
		return fmt.Errorf("the file would lose its owner: %w", cause(err))
	}
	_, err = temporary.Write(content)
	if err = cmp.Or(err, temporary.Chmod(info.Mode()), temporary.Sync(), temporary.Close()); err == nil {
		err = atomic.ReplaceFile(temporary.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("the file cannot be replaced: %w", cause(err))
	}
	return nil
}

// cause leaves out the temporary file's name.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// holdSignals keeps Ctrl-C and its like from ending the process until release is called, and lets it then.
func holdSignals() (release func()) {
	held := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(held, s)
		}
	}
	return func() {
		if signal.Stop(held); len(held) > 0 {
			dieOf(<-held)
		}
	}
}
