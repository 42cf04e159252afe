//go:build !linux && !darwin

package fix

import "os"

// Here os.FileInfo tells neither links nor an owner.

func checkReplaceable(string, os.FileInfo) error { return nil }

func copyOwner(*os.File, string, os.FileInfo) error { return nil }

func dieOf(os.Signal) { os.Exit(130) }
