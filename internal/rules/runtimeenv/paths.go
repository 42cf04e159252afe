package runtimeenv

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// eachPackage visits working_dir and py_modules, each split into its scheme, if it has one, and the rest.
func eachPackage(env embedded.Value, visit func(v embedded.Value, scheme, rest string)) {
	split := func(v embedded.Value) {
		text, _ := v.Data.(string)
		if scheme, rest, remote := strings.Cut(text, "://"); remote {
			visit(v, strings.ToLower(scheme), rest)
		} else if v.Kind() == embedded.String {
			visit(v, "", text)
		}
	}
	for _, module := range env.Get("py_modules").Items() {
		split(module)
	}
	split(env.Get("working_dir"))
}

// A URI may hold a token, so messages quote only its scheme or its file's name.
var runtimeenvURI = check.Rule{
	ID:       "runtimeenv-uri",
	Severity: finding.Error,
	Summary:  "A remote working_dir or module needs a scheme and an archive type that Ray supports.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		eachPackage(env, func(v embedded.Value, scheme, rest string) {
			if scheme == "" || strings.Contains(rest, "$") && facts.SubmittedByShell(obj) {
				return
			}
			rest, _, _ = strings.Cut(rest, "#")
			rest, _, _ = strings.Cut(rest, "?")
			endsIn := func(suffixes ...string) bool {
				return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(rest, suffix) })
			}
			switch {
			case !slices.Contains([]string{"https", "s3", "gs", "file", "azure", "abfss", "gcs"}, scheme):
				report.AtValue(v, "Ray 2.54 cannot fetch from %s, so it refuses the runtime env", check.Quote(scheme+"://")).Fix("use https, s3, gs, azure, abfss or file").
					WarnIf(obj.RayMayBeNewer() && (scheme == "http" || scheme == "local"))
			case (scheme == "azure" || scheme == "abfss") && obj.Ray().Before(platform.RayAzureURIs):
				report.AtValue(v, "Ray %s cannot fetch from %s, so it refuses the runtime env", obj.Ray(), check.Quote(scheme+"://")).Fix("use https, or a newer Ray")
			case !endsIn(".zip") && (!endsIn(".whl") || !strings.Contains(string(v.Path), "py_modules")):
				report.AtValue(v, "%s is not a .zip, which is all that Ray 2.54 unpacks, so it refuses the runtime env", check.Quote(path.Base(rest))).Fix("publish the folder as a .zip").
					WarnIf(obj.RayMayBeNewer() && endsIn(".tar.gz", ".tgz", ".tar.xz"))
			}
		})
	}),
}

// Only the Ray CLI uploads local folders. The HTTP APIs of jobs and Serve take URIs alone.
var runtimeenvLocalPath = check.Rule{
	ID:       "runtimeenv-local-path",
	Severity: finding.Error,
	Summary:  "HTTPMode and Serve take no local working_dir or py_modules.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		if facts.SubmittedByShell(obj) {
			return
		}
		eachPackage(env, func(v embedded.Value, scheme, local string) {
			if scheme == "" {
				// The Jobs API of Ray 2.52 takes an empty working_dir for none.
				if local == "" && obj.Job != nil && !obj.Ray().Before(platform.AfterOldestCheckedRay) {
					return
				}
				report.AtValue(v, "%s is a local path, and over HTTP Ray takes only URIs, so it refuses the runtime env", check.Quote(local)).
					Fix("use the URI of a .zip; for code in the image, remove the key")
			}
		})
	}),
}

// The Ray CLI reads local paths in the submitter's container, where nothing of the user's is unless it is put there.
var runtimeenvSubmitterPath = check.Rule{
	ID:       "runtimeenv-submitter-path",
	Severity: finding.Warning,
	Summary:  "A local path is read in a submitter with a stock image and no such mount.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		if !facts.SubmittedByShell(obj) {
			return
		}
		check := func(v embedded.Value, local string) {
			submitter := obj.SubmitterContainer()
			// Official images start in the user's home folder.
			full := path.Join("/home/ray", local)
			if path.IsAbs(local) {
				full = path.Clean(local)
			}
			mounted := slices.ContainsFunc(submitter.VolumeMounts[:min(len(submitter.VolumeMounts), facts.MaxSearched)], func(m corev1.VolumeMount) bool {
				mount := path.Clean(m.MountPath) + "/"
				return strings.HasPrefix(full+"/", mount) || strings.HasPrefix(mount, full+"/")
			})
			if !mounted && obj.Image(submitter.Image).Official {
				report.AtValue(v, "%s is read in the submitter's container, whose stock image has none of your files", check.Quote(local)).
					Fix("use the URI of a .zip or a list of packages, or mount the files in submitterPodTemplate")
			}
		}
		eachPackage(env, func(v embedded.Value, scheme, local string) {
			if scheme == "" && local != "" {
				check(v, local)
			}
		})
		for _, v := range []embedded.Value{env.Get("pip"), env.Get("uv"), env.Get("pip").Get("packages"), env.Get("uv").Get("packages"), env.Get("conda")} {
			// For conda, any other string names an environment on the cluster.
			if file, ok := v.Data.(string); ok && (v.Path != "conda" || strings.HasSuffix(file, ".yml") || strings.HasSuffix(file, ".yaml")) {
				check(v, file)
			}
		}
	}),
}
