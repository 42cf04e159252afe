package validate

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/rayversion"
)

// eachPackage visits working_dir and py_modules, each split into its scheme, if it has one, and the rest.
func eachPackage(env value, visit func(v value, scheme, rest string)) {
	split := func(v value) {
		text, _ := v.data.(string)
		if scheme, rest, remote := strings.Cut(text, "://"); remote {
			visit(v, strings.ToLower(scheme), rest)
		} else if v.kind() == aString {
			visit(v, "", text)
		}
	}
	for _, module := range env.get("py_modules").items() {
		split(module)
	}
	split(env.get("working_dir"))
}

// A URI may hold a token, so messages quote only its scheme or its file's name.
func packageURI(c *check, env value) {
	eachPackage(env, func(v value, scheme, rest string) {
		if scheme == "" || strings.Contains(rest, "$") && shellJob(c) {
			return
		}
		rest, _, _ = strings.Cut(rest, "#")
		rest, _, _ = strings.Cut(rest, "?")
		endsIn := func(suffixes ...string) bool {
			return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(rest, suffix) })
		}
		switch {
		case !slices.Contains([]string{"https", "s3", "gs", "file", "azure", "abfss", "gcs"}, scheme):
			v.report("Ray 2.54 cannot fetch from %s, so it refuses the runtime env", q(scheme+"://")).fix("use https, s3, gs, azure, abfss or file").
				doubtIf(c.unsurveyed() && (scheme == "http" || scheme == "local"))
		case (scheme == "azure" || scheme == "abfss") && c.ray.Before(rayversion.Since(40)):
			v.report("Ray %s cannot fetch from %s, so it refuses the runtime env", c.ray, q(scheme+"://")).fix("use https, or a newer Ray")
		case !endsIn(".zip") && (!endsIn(".whl") || !strings.Contains(string(v.path), "py_modules")):
			v.report("%s is not a .zip, which is all that Ray 2.54 unpacks, so it refuses the runtime env", q(path.Base(rest))).fix("publish the folder as a .zip").
				doubtIf(c.unsurveyed() && endsIn(".tar.gz", ".tgz", ".tar.xz"))
		}
	})
}

// Only the Ray CLI uploads local folders. The HTTP APIs of jobs and Serve take URIs alone.
func localPackage(c *check, env value) {
	if shellJob(c) {
		return
	}
	eachPackage(env, func(v value, scheme, local string) {
		if scheme == "" {
			// The Jobs API of Ray 2.52 takes an empty working_dir for none.
			if local == "" && c.Job != nil && !c.ray.Before(rayversion.Since(oldestSurveyed+1)) {
				return
			}
			v.report("%s is a local path, and over HTTP Ray takes only URIs, so it refuses the runtime env", q(local)).
				fix("use the URI of a .zip; for code in the image, remove the key")
		}
	})
}

// The Ray CLI reads local paths in the submitter's container, where nothing of the user's is unless it is put there.
func submitterPath(c *check, env value) {
	if !shellJob(c) {
		return
	}
	check := func(v value, local string) {
		submitter := c.submitterContainer()
		// Official images start in the user's home folder.
		full := path.Join("/home/ray", local)
		if path.IsAbs(local) {
			full = path.Clean(local)
		}
		mounted := slices.ContainsFunc(submitter.VolumeMounts[:min(len(submitter.VolumeMounts), maxEnvSearched)], func(m corev1.VolumeMount) bool {
			mount := path.Clean(m.MountPath) + "/"
			return strings.HasPrefix(full+"/", mount) || strings.HasPrefix(mount, full+"/")
		})
		if !mounted && c.image(submitter.Image).Official {
			v.report("%s is read in the submitter's container, whose stock image has none of your files", q(local)).
				fix("use the URI of a .zip or a list of packages, or mount the files in submitterPodTemplate")
		}
	}
	eachPackage(env, func(v value, scheme, local string) {
		if scheme == "" && local != "" {
			check(v, local)
		}
	})
	for _, v := range []value{env.get("pip"), env.get("uv"), env.get("pip").get("packages"), env.get("uv").get("packages"), env.get("conda")} {
		// For conda, any other string names an environment on the cluster.
		if file, ok := v.data.(string); ok && (v.path != "conda" || strings.HasSuffix(file, ".yml") || strings.HasSuffix(file, ".yaml")) {
			check(v, file)
		}
	}
}
