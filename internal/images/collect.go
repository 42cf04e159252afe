// Package images finds the images that Ray objects use, and brings a lock up to date with them.
package images

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// Used collects the images of Ray objects.
type Used struct {
	Policy *policy.Policy
	// Notes says what was passed over, a line each.
	Notes []string
	// allowed says of each image, by its key in the lock, whether the policy lets some object use it.
	allowed map[string]bool
}

// AddFiles adds the objects in manifests.
func (u *Used) AddFiles(sources []*manifest.Source) error {
	parse := func(c *manifest.Chunk) *manifest.Document {
		if !lint.Relevant(c) {
			return &manifest.Document{}
		}
		return c.Parse()
	}
	return manifest.Each(sources, parse, func(c *manifest.Chunk, doc *manifest.Document) error {
		if doc.Fault != nil || doc.Skipped == manifest.Template {
			u.note("%s has a document that cannot be read as it is, so its images were passed over", c.Source.Name)
		}
		objects := doc.Objects
		for _, inner := range doc.Embedded() {
			objects = append(objects, inner.Objects...)
		}
		for _, o := range objects {
			if !o.IsRay() {
				continue
			}
			data, err := json.Marshal(o.Value, jsontext.AllowInvalidUTF8(true))
			if err != nil {
				return fmt.Errorf("%s: %w", c.Source.Name, err)
			}
			u.Add(c.Source.Name, o.APIVersion, o.Kind, data)
		}
		return nil
	})
}

// Add adds an object, with the images that the mutations give it.
func (u *Used) Add(source, apiVersion, kind string, data []byte) {
	if !workload.Known(apiVersion, kind) {
		return
	}
	w, err := workload.Decode(apiVersion, kind, data)
	if err != nil {
		u.note("%s has a %s that cannot be read, so its images were passed over", source, kind)
		return
	}
	p := u.Policy.For(cmp.Or(w.Meta.Namespace, metav1.NamespaceDefault))
	mutate.Apply(w, p, &inventory.Store{})
	obj := facts.Of(w, facts.Inputs{Policy: p, State: &state.Snapshot{}})
	if u.allowed == nil {
		u.allowed = map[string]bool{}
	}
	use := func(ref string) {
		if key := imagelock.Key(ref); key != "" {
			u.allowed[key] = u.allowed[key] || u.allows(p, obj.Image(ref).Name)
		} else {
			// It is not shown, since one way to be invalid is to hold a password.
			u.note("%s has an image reference that does not parse, which was passed over", source)
		}
	}
	obj.PodImages(func(string) bool { return true }, func(ref string, _ finding.Path) { use(ref) })
	for _, image := range obj.RuntimeEnvImages() {
		use(image.Ref)
	}
}

// allows also counts the registries of the overrides that go by a namespace's labels, which are not known here.
func (u *Used) allows(p *policy.Policy, repository string) bool {
	return p.Images.Allows(repository) || slices.ContainsFunc(u.Policy.Overrides, func(o policy.Override) bool {
		return o.NamespaceSelector != nil && !o.Expired(time.Now()) && len(o.Images.AllowedRegistries) > 0 && o.Images.Allows(repository)
	})
}

// Has reports whether some object uses the image with this key.
func (u *Used) Has(key string) bool { return facts.Has(u.allowed, key) }

// Count returns the number of images.
func (u *Used) Count() int { return len(u.allowed) }

func (u *Used) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(u.Notes) == 0 || u.Notes[len(u.Notes)-1] != text {
		u.Notes = append(u.Notes, text)
	}
}
