//go:build linux || darwin

package fix

import (
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func checkReplaceable(path string, info os.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		return errLinked
	}
	if unix.Access(path, unix.W_OK) != nil {
		return errReadOnly
	}
	return nil
}

// copyOwner also copies what it may of the extended attributes, among which Linux keeps access control lists.
func copyOwner(to *os.File, from string, info os.FileInfo) error {
	made, err := to.Stat()
	if err != nil {
		return err
	}
	want, _ := info.Sys().(*syscall.Stat_t)
	if have, _ := made.Sys().(*syscall.Stat_t); have.Uid != want.Uid || have.Gid != want.Gid {
		if err := to.Chown(int(want.Uid), int(want.Gid)); err != nil {
			return err
		}
	}
	const largest = 64 << 10
	buffer := make([]byte, largest)
	if n, err := unix.Listxattr(from, buffer); err == nil && n > 0 {
		for name := range strings.SplitSeq(string(buffer[:n-1]), "\x00") {
			if n, err := unix.Getxattr(from, name, buffer); err == nil {
				_ = unix.Fsetxattr(int(to.Fd()), name, buffer[:n], 0) // Some belong to the system, which sets them itself.
			}
		}
	}
	return nil
}

// dieOf sends the signal again, so that a calling shell sees why the process ended, and stops its own loop.
func dieOf(s os.Signal) {
	number, _ := s.(syscall.Signal)
	if syscall.Kill(os.Getpid(), number) == nil {
		// Another thread may get the signal, and no further file must be begun meanwhile.
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(number))
}
