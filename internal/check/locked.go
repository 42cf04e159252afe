package check

import (
	"slices"
	"strings"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/imagelock"
)

// AsLocked ends a message that rests on the lock. It names the digests that were read, since a tag can move.
// It is empty if there are none.
func AsLocked(entries ...*imagelock.Image) string {
	var digests []string
	for _, entry := range entries {
		if entry != nil && entry.Digest != "" && !slices.Contains(digests, entry.ShortDigest()) {
			digests = append(digests, entry.ShortDigest())
		}
	}
	if len(digests) == 0 {
		return ""
	}
	return " (locked at " + strings.Join(digests, " and ") + ")"
}

// VersionsAsLocked is AsLocked for the images whose Ray version comes from the lock.
func VersionsAsLocked(images ...facts.Image) string {
	var entries []*imagelock.Image
	for _, image := range images {
		if image.RayFromLock {
			entries = append(entries, image.Locked)
		}
	}
	return AsLocked(entries...)
}
