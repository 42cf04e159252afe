package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/manifest"
)

func addLockFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "lock", "", "the lock `file` (default "+imagelock.FileName+" beside the policy, else in the working directory)")
}

// lockPath returns the named lock, else one that exists beside the policy, else that of the working directory.
func lockPath(named, policyPath string) string {
	if named != "" {
		return named
	}
	beside := filepath.Join(filepath.Dir(findPolicy(policyPath)), imagelock.FileName)
	if _, err := os.Lstat(beside); err == nil {
		return beside
	}
	return imagelock.FileName
}

// loadLock returns nil if no lock is named and none is found.
func loadLock(named, policyPath string) (*imagelock.Lock, error) {
	path := lockPath(named, policyPath)
	if _, err := os.Lstat(path); named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := manifest.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock: %w", err)
	}
	lock, err := imagelock.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the lock %s: %w", path, err)
	}
	return lock, nil
}
