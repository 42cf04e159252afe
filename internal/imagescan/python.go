package imagescan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"raygate.io/raygate/internal/imagelock"
)

// defaultPath is what container runtimes give an image that sets none.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

var (
	pythonName = regexp.MustCompile(`^python(3\.\d+)$`)
	rayInfo    = regexp.MustCompile(`^ray-(\d[\w.+]*?)(?:-py[\d.]+)?\.(?:dist|egg)-info$`)
)

// system is an image's files, as a process with its config sees them.
type system struct {
	*tree
	config v1.Config
}

func (s system) env(name string) (value string) {
	for _, pair := range s.config.Env {
		if rest, ok := strings.CutPrefix(pair, name+"="); ok {
			value = rest
		}
	}
	return value
}

// which returns the first program on PATH that has one of the names.
func (s system) which(names ...string) string {
	for dir := range strings.SplitSeq(cmp.Or(s.env("PATH"), defaultPath), ":") {
		if found := s.programIn(dir, names...); found != "" {
			return found
		}
	}
	return ""
}

func (s system) programIn(dir string, names ...string) string {
	if !path.IsAbs(dir) {
		dir = path.Join("/", s.config.WorkingDir, dir)
	}
	for _, name := range names {
		if s.runs(path.Join(dir, name)) {
			return path.Join(dir, name)
		}
	}
	return ""
}

// describe returns what the lock records of the files.
func (s system) describe() *imagelock.Files {
	files := &imagelock.Files{Programs: map[string]bool{}}
	for _, name := range imagelock.Programs {
		files.Programs[name] = s.which(name) != "" || name == "bash" && s.runs("/bin/bash")
	}
	// KubeRay runs the first `ray` on PATH, which belongs to the Python beside it, if there is one.
	python := s.which("python3", "python")
	if ray := s.which("ray"); ray != "" {
		_, target := s.resolve(ray)
		python = cmp.Or(s.programIn(path.Dir(target), "python3", "python"), python)
	}
	var sites []string
	if python != "" {
		files.Python, sites = s.environment(python)
	}
	if i := slices.IndexFunc(sites, func(site string) bool { return s.has(site + "/ray/__init__.py") }); i >= 0 {
		files.Ray = s.rayIn(sites[i])
	}
	if files.Ray == "" {
		files.OtherRay = s.rayAnywhere()
		return files
	}
	files.Packages = map[string]bool{}
	for _, name := range slices.Concat(imagelock.DashboardPackages, imagelock.ServePackages) {
		files.Packages[name] = slices.ContainsFunc(sites, func(site string) bool { return s.has(path.Join(site, name, "__init__.py")) })
	}
	return files
}

// environment returns an interpreter's version, and the folders that it imports from, in order.
func (s system) environment(python string) (version string, sites []string) {
	_, binary := s.resolve(python)
	base := path.Dir(path.Dir(binary))
	prefixes, shared := []string{base}, true
	if venv := path.Dir(path.Dir(python)); s.has(venv + "/pyvenv.cfg") {
		if prefixes, shared = []string{venv}, s.setting(venv+"/pyvenv.cfg") != ""; shared {
			prefixes = append(prefixes, base)
		}
	}
	minor := s.minorOf(binary, prefixes[0])
	if minor == "" {
		return "", nil
	}
	for dir := range strings.SplitSeq(s.env("PYTHONPATH"), ":") {
		if path.IsAbs(dir) {
			sites = append(sites, dir)
		}
	}
	for _, prefix := range prefixes {
		if prefix == base && shared {
			sites = append(sites, path.Join(s.home(), ".local/lib/python"+minor, "site-packages"))
		}
		// Debian's and Red Hat's Pythons have places of their own.
		for _, lib := range []string{"local/lib", "local/lib64", "lib", "lib64"} {
			sites = append(sites, path.Join(prefix, lib, "python"+minor, "site-packages"), path.Join(prefix, lib, "python"+minor, "dist-packages"))
		}
		sites = append(sites, path.Join(prefix, "lib/python3/dist-packages"))
	}
	return cmp.Or(s.setting(path.Join(base, "include/python"+minor, "patchlevel.h")), minor), sites
}

// minorOf reads the version from the binary's name, or else from that of the one folder of libraries.
func (s system) minorOf(binary, prefix string) string {
	if match := pythonName.FindStringSubmatch(path.Base(binary)); match != nil {
		return match[1]
	}
	libraries := slices.DeleteFunc(s.names(prefix+"/lib"), func(name string) bool {
		return !pythonName.MatchString(name) || s.plain(path.Join(prefix, "lib", name)).kind != folder
	})
	if len(libraries) != 1 {
		return ""
	}
	return strings.TrimPrefix(libraries[0], "python")
}

// home guesses from the user's name. A number is taken for the one user who has a folder.
func (s system) home() string {
	user, _, _ := strings.Cut(s.config.User, ":")
	switch homes := s.names("/home"); {
	case s.env("HOME") != "":
		return s.env("HOME")
	case user == "" || user == "0" || user == "root":
		return "/root"
	case len(homes) == 1:
		return "/home/" + homes[0]
	}
	return "/home/" + user
}

// rayIn prefers what Ray itself reports to the installer's record, of which a copy over an install leaves two.
func (s system) rayIn(site string) string {
	if version := cmp.Or(s.setting(site+"/ray/__init__.py"), s.setting(site+"/ray/_version.py")); version != "" {
		return version
	}
	var versions []string
	for _, name := range s.names(site) {
		if match := rayInfo.FindStringSubmatch(name); match != nil {
			versions = append(versions, match[1])
		}
	}
	if len(versions) != 1 {
		return ""
	}
	return versions[0]
}

func (s system) rayAnywhere() []string {
	versions := sets.New[string]()
	s.root.walk("", func(dir string, n *node) {
		if n.children["ray"] != nil && s.has(dir+"/ray/__init__.py") {
			versions.Insert(s.rayIn(dir))
		}
	})
	return sets.List(versions.Delete(""))
}
