package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/imagescan"
	"raygate.io/raygate/internal/ordered"
)

// Outcome is what came of one image.
type Outcome string

// The outcomes, as the output words them.
const (
	Unchanged  Outcome = "unchanged"
	Added      Outcome = "added"
	Moved      Outcome = "moved"
	Changed    Outcome = "changed"
	Missing    Outcome = "missing"
	NotAllowed Outcome = "not allowed"
	Failed     Outcome = "failed"
)

// Result is the outcome for an image, with a line that explains it.
type Result struct {
	Key     string
	Outcome Outcome
	Detail  string
}

// Updater brings a lock up to date.
type Updater struct {
	Platform v1.Platform
	// Local maps an image's key to the layout or archive that stands in for its registry.
	Local    map[string]string
	CacheDir string
	// Quick reads no layer. Refresh reads them even where the lock has an entry with the same digest.
	Quick, Refresh bool
	// Scanning is called as a scan starts, and its result as the scan ends.
	Scanning func(key string, progress *imagescan.Progress) (done func())
}

// Update resolves the used images in order, and changes their entries. An image that fails keeps its entry.
func (u *Updater) Update(ctx context.Context, lock *imagelock.Lock, used *Used, report func(Result)) {
	for key, allowed := range ordered.Entries(used.allowed) {
		if ctx.Err() != nil {
			return
		}
		if !allowed {
			report(Result{key, NotAllowed, "it is outside the policy's images.allowedRegistries, so its registry was not contacted"})
			continue
		}
		old := lock.Images[key]
		switch entry, err := u.resolve(ctx, key, old); {
		case errors.Is(err, imagescan.ErrMissing):
			// What was known stays, so that deleting a tag lifts no rule.
			gone := *cmp.Or(old, &imagelock.Image{})
			gone.Missing, lock.Images[key] = true, &gone
			report(Result{key, Missing, err.Error()})
		case err != nil:
			report(Result{key, Failed, err.Error()})
		default:
			lock.Images[key] = &entry.Entry
			report(compare(key, old, entry))
		}
	}
}

func (u *Updater) resolve(ctx context.Context, key string, old *imagelock.Image) (image *imagescan.Image, err error) {
	if path := u.Local[key]; path != "" {
		image, err = imagescan.FromDisk(path, key, u.Platform)
	} else {
		image, err = imagescan.FromRegistry(ctx, key, u.Platform)
	}
	if err != nil {
		return nil, err
	}
	if _, pinned, _ := strings.Cut(key, "@"); pinned != "" && pinned != image.Entry.Digest {
		return nil, fmt.Errorf("what was read has the digest %s", image.Entry.Digest)
	}
	if same(old, image) && old.Read == image.Entry.Read && !u.Refresh {
		image.Entry.Files = old.Files
	}
	if image.Entry.Files == nil && !u.Quick {
		progress := &imagescan.Progress{}
		defer u.Scanning(key, progress)()
		image.Entry.Files, err = image.Scan(ctx, u.CacheDir, progress)
	}
	return image, err
}

// same also holds for an image that was locked from an archive, and has been pushed since.
func same(old *imagelock.Image, image *imagescan.Image) bool {
	return old != nil && (old.Digest == image.Entry.Digest || old.Digest == image.ID)
}

func compare(key string, old *imagelock.Image, image *imagescan.Image) Result {
	entry := &image.Entry
	r := Result{key, Unchanged, entry.ShortDigest() + ", " + describe(entry)}
	switch {
	case old == nil || old.Digest == "":
		r.Outcome = Added
	case !same(old, image):
		r.Outcome, r.Detail = Moved, old.ShortDigest()+" is now "+r.Detail
	case !sameFacts(*old, *entry):
		r.Outcome = Changed
	}
	return r
}

func sameFacts(a, b imagelock.Image) bool {
	a.Digest = b.Digest
	return apiequality.Semantic.DeepEqual(a, b)
}

func describe(entry *imagelock.Image) string {
	switch files := entry.Files; {
	case files == nil:
		return "files not read"
	case files.Ray != "":
		return "Ray " + files.Ray + " on Python " + files.Python
	case entry.LacksRay():
		return "no Ray"
	}
	return "Ray is not in the Python that PATH leads to"
}

// Prune removes the entries of the images that are not used, and returns how many.
func Prune(lock *imagelock.Lock, used *Used) int {
	before := len(lock.Images)
	maps.DeleteFunc(lock.Images, func(key string, _ *imagelock.Image) bool { return !used.Has(key) })
	return before - len(lock.Images)
}
