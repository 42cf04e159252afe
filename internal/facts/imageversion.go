package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// Image is what the reference, the lock and the policy's ray.images tell of an image. Each outranks the one before.
type Image struct {
	rayversion.Image
	// Hinted says that Ray and Python rest on a name, a label or a floating tag. A hint is also Guessed, and
	// neither denies an object nor satisfies the policy.
	Hinted bool
	// Locked is the lock's entry, or nil.
	Locked *imagelock.Image
	// RayFromLock says that Ray is the lock's, and FullPython is the lock's Python, with its patch if that is known.
	RayFromLock bool
	FullPython  string
	// Tagged is the Ray that a tag of Ray's own states, where the lock has replaced it.
	Tagged rayversion.Version
}

// RayKnown reports whether there is more than a hint of the image's Ray.
func (i Image) RayKnown() bool { return i.Ray.Known() && !i.Hinted }

func (o *Object) readImage(ref string) *Image {
	parsed, _ := rayversion.ParseImage(ref)
	image := &Image{Image: parsed, Locked: o.State().Lock().Find(ref)}
	if !image.Ray.Known() {
		image.readName()
	}
	if image.Locked != nil {
		image.readLock()
	}
	if version := o.Policy().Ray.VersionOf(ref, parsed); version.Known() {
		if image.Hinted {
			image.Python, image.FullPython = parsed.Python, ""
		}
		image.Ray, image.Guessed, image.Hinted, image.RayFromLock, image.Tagged = version, false, false, false, rayversion.Version{}
	}
	return image
}

var (
	// spelledRay leaves out kuberay-2.1 and xray2.0, and dates such as ray2.20250101.
	spelledRay    = regexp.MustCompile(`(?i)(?:^|[^a-z])ray[-_.]?v?(2\.\d{1,2}(?:\.\d{1,2})?)(?:$|\D)`)
	spelledPython = regexp.MustCompile(`(?i)(?:^|[^a-z])py(?:thon)?3\.?(\d{1,2})(?:$|\D)`)
)

func (i *Image) readName() {
	_, repository, _ := strings.Cut(i.Name, "/")
	for _, text := range []string{i.Tag, repository} {
		if !strings.Contains(text, "2.") {
			continue
		}
		if ray := spelledRay.FindStringSubmatch(text); ray != nil {
			i.hint(rayversion.Parse(ray[1]))
			if python := spelledPython.FindStringSubmatch(text); python != nil {
				i.Python = "3." + python[1]
			}
			return
		}
	}
}

func (i *Image) hint(version rayversion.Version) { i.Ray, i.Guessed, i.Hinted = version, true, true }

func (i *Image) readLock() {
	files := cmp.Or(i.Locked.Files, &imagelock.Files{})
	if installed := rayversion.Parse(files.Ray); installed.Known() {
		if !i.Guessed {
			i.Tagged = i.Ray
		}
		i.Ray, i.RayFromLock, i.Guessed, i.Hinted = installed, true, i.Floating(), i.Floating()
		if python := rayversion.Parse(files.Python); python.Known() {
			i.Python, i.FullPython = fmt.Sprintf("%d.%d", python.Major, python.Minor), python.String()
		}
		return
	}
	// A name is chosen for this image, where a label may be its base's.
	hinted := i.Locked.RayLabel
	if len(files.OtherRay) == 1 {
		hinted = files.OtherRay[0]
	}
	if version := rayversion.Parse(hinted); version.Known() && !i.Ray.Known() && !i.Locked.LacksRay() {
		i.hint(version)
		i.RayFromLock = true
	}
}

// RayUnknown reports whether the Ray of some group's image is not known, so that the version rules cannot vouch for it.
func (o *Object) RayUnknown() bool {
	return o.OwnsCluster() && slices.ContainsFunc(o.Groups(), func(g workload.Group) bool { return g.Image() != "" && !o.Image(g.Image()).RayKnown() })
}

// MayAlterImage reports whether a group may run other programs than its image's: ones that a command or a hook
// installs, that a volume brings, or that another search path finds.
func MayAlterImage(g workload.Group) bool {
	ray := g.Ray()
	if ray == nil {
		return false
	}
	return len(ray.Command)+len(ray.Args) > 0 || ray.Lifecycle != nil && ray.Lifecycle.PostStart != nil ||
		slices.ContainsFunc(ray.Env, func(env corev1.EnvVar) bool {
			return env.Name == "PATH" || env.Name == "PYTHONPATH" || env.Name == "BASH_ENV"
		}) ||
		slices.ContainsFunc(ray.VolumeMounts, func(mount corev1.VolumeMount) bool { return programFolder.MatchString(mount.MountPath) })
}

var programFolder = regexp.MustCompile(`^/(bin|usr|opt|etc/profile|root/?$|home(/[^/]+)?/?$)|conda|venv|site-packages|\.local|\.bash|/bin/?$`)
