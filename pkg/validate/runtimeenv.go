package validate

import (
	"slices"
	"strings"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
)

// The form of a runtime env, after ray/_private/runtime_env/validation.py.
var (
	stringList = listOf(ofKind(aString))
	// packageList may also be the name of a requirements file.
	packageList = ofKind(aList, aString).of(ofKind(aString)).orNull()
	installer   = ofKind(aList, aMapping, aString).of(ofKind(aString)).orNull()
	// Ray passes over an empty value of any type here.
	optionalText = ofKind(aString).or(value.empty).orNull()

	runtimeEnvForm = ofKind(aMapping).with(map[string]form{
		"env_vars": {}, "java_jars": {}, "nsight": {}, "rocprof_sys": {since: 52},
		"working_dir": ofKind(aString).orNull(), "py_modules": stringList.orNull(), "excludes": stringList.orNull(),
		"image_uri": optionalText, "worker_process_setup_hook": optionalText, "py_executable": optionalText.from(52),
		"container": ofKind(aMapping).or(value.empty).orNull(),
		"conda":     ofKind(aString, aMapping).orNull(),
		"pip": installer.only(map[string]form{
			"packages": packageList, "pip_check": ofKind(aBoolean), "pip_version": ofKind(aString), "pip_install_options": stringList.from(52),
		}),
		"uv": installer.from(40).only(map[string]form{
			"packages": stringList.orNull(), "uv_check": ofKind(aBoolean), "uv_version": ofKind(aString), "uv_pip_install_options": stringList.from(52),
		}),
		"config": ofKind(aMapping).orNull().with(map[string]form{
			"eager_install": ofKind(aBoolean), "log_files": stringList.orNull().from(39),
			"setup_timeout_seconds": {want: "a whole number above 0 without quotes, or -1 for no timeout", holds: func(v value) bool {
				seconds, whole := v.data.(int64)
				return whole && (seconds > 0 || seconds == -1) || v.data == true
			}},
		}),
	})
)

// jobRuntimeEnv returns a job's runtimeEnvYAML, which is absent for the other kinds.
func (c *check) jobRuntimeEnv() value {
	return c.runtimeEnv.get(func() *embedded {
		if c.Job == nil {
			return c.embed("", "")
		}
		return c.embed(c.Job.Path.Child("runtimeEnvYAML"), c.Job.RuntimeEnvYAML)
	}).root()
}

// allRuntimeEnvs returns the runtime envs that reach Ray: a job's, or those of Serve's applications and deployments.
func (c *check) allRuntimeEnvs() []value {
	return c.runtimeEnvs.get(func() []value {
		var envs []value
		if submitted(c) {
			envs = append(envs, c.jobRuntimeEnv())
		}
		for _, app := range c.applications() {
			envs = append(envs, app.get("runtime_env"))
		}
		for _, deployment := range c.deployments() {
			envs = append(envs, deployment.get("ray_actor_options").get("runtime_env"))
		}
		return slices.DeleteFunc(envs, func(env value) bool { return len(env.fields()) == 0 })
	})
}

// eachEnv makes a rule out of a check on one runtime env.
func eachEnv(rule func(*check, value)) func(*check) {
	return func(c *check) {
		for _, env := range c.allRuntimeEnvs() {
			rule(c, env)
		}
	}
}

func runtimeEnvSyntax(c *check) {
	if !c.jobRuntimeEnv().in.reportSyntax("KubeRay refuses the job") {
		c.refused = true
	}
}

func runtimeEnvIgnoredKeys(c *check) {
	c.jobRuntimeEnv().in.reportDuplicates()
	for _, env := range c.allRuntimeEnvs() {
		env.unknownKeys(runtimeEnvForm)
	}
}

// The values are left out of messages, since they may be secrets.
func envVarTypes(c *check, env value) {
	variables := env.get("env_vars")
	// An empty string or list is dropped, unless it goes to the Jobs API as it is.
	if dropped := serveMapping.holds(variables) && (c.Job == nil || shellJob(c)); !dropped {
		variables.conform(ofKind(aMapping).orNull(), false)
	}
	for name, data := range sorted(variables.fields()) {
		if _, ok := data.(string); ok {
			continue
		}
		v := value{env.in, variables.path.Key(name), data}
		n := v.report("the value is %s, and Ray takes only strings, so submission fails once the cluster is up", v.kind()).fix("put it in quotes")
		if v.kind() == aNumber || v.kind() == aBoolean {
			n.Edit = &finding.Edit{Field: n.Field, Inner: v.path}
		}
	}
}

func runtimeEnvTypes(c *check, env value) {
	env.conform(runtimeEnvForm, false)
	for _, name := range []string{"pip", "uv"} {
		if v := env.get(name); v.kind() == aMapping && !v.get("packages").present() && c.reads(runtimeEnvForm, name) {
			v.report("the mapping has no packages, so Ray refuses it").fix("list them under packages")
		}
	}
}

func runtimeEnvConflict(c *check, env value) {
	first := ""
	for _, key := range []string{"pip", "uv", "conda"} {
		switch v := env.get(key); {
		case !v.present() || !c.reads(runtimeEnvForm, key):
		case first != "":
			// Ray 2.39 did not count an empty value.
			v.report("Ray refuses %s beside %s", key, first).fix("keep one; conda can list pip packages itself").
				doubtIf((v.empty() || env.get(first).empty()) && c.ray.Before(rayversion.Since(52)))
		default:
			first = key
		}
	}
	for _, image := range []string{"container", "image_uri"} {
		if env.get(image).empty() {
			continue
		}
		for key, entry := range env.entries() {
			if entry.present() && key != image && key != "env_vars" && key != "config" {
				entry.report("beside %s Ray takes only env_vars and config", image).fix("build it into the image").doubtIf(newestSurveyed.Before(c.ray))
			}
		}
		return
	}
}

// Workers that import another Ray than the cluster's fail its version check.
func runtimeEnvRay(c *check, env value) {
	for _, key := range []string{"pip", "uv"} {
		env.get(key).strings(func(text string) bool { return strings.HasPrefix(text, "ray") }, func(v value, requirement string) {
			name, version, _ := strings.Cut(requirement, "==")
			name, _, _ = strings.Cut(name, "[")
			if strings.TrimSpace(name) == "ray" && rayversion.Parse(version).Differs(c.ray) {
				v.report("%s installs another Ray than the cluster's %s, so its processes cannot connect", q(requirement), c.ray).fix("remove the pin")
			}
		})
	}
}

// KubeRay passes the runtime env as JSON in double quotes, where no escape keeps a $ from bash.
func runtimeEnvExpansion(c *check) {
	c.jobRuntimeEnv().strings(func(text string) bool { return strings.ContainsAny(text, "$`") }, func(v value, text string) {
		if what := c.quotedExpansion(text); what != "" {
			// Even a variable's name may be part of a password.
			if strings.HasPrefix(string(v.path), "env_vars") && !strings.Contains(text, "${") {
				what = "a $ or ` in this value"
			}
			v.report("the submitter's shell expands %s before Ray sees it", what).fix("use HTTPMode, which has no shell, or write the value out")
		}
	})
}
