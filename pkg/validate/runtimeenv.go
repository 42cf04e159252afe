package validate

import (
	"slices"
	"strings"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
)

var runtimeEnvKeys = []string{
	"working_dir", "py_modules", "py_executable", "pip", "uv", "conda", "env_vars", "excludes", "config", "container", "image_uri",
	"java_jars", "worker_process_setup_hook", "nsight", "rocprof_sys",
}

var installerKeys = map[string][]string{
	"pip": {"packages", "pip_check", "pip_version", "pip_install_options"},
	"uv":  {"packages", "uv_check", "uv_version", "uv_pip_install_options"},
}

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
		env.unknownKeys(runtimeEnvKeys)
	}
}

// The values are left out of messages, since they may be secrets.
func envVarTypes(_ *check, env value) {
	variables := env.get("env_vars")
	// Ray passes over an empty value of any type.
	if variables.data != "" && (variables.kind() != aList || len(variables.items()) > 0) {
		variables.expect(aMapping)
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

func expectStrings(list value) {
	items, _ := list.data.([]any)
	for i, data := range items {
		if _, ok := data.(string); !ok {
			item := value{list.in, list.path.Index(i), data}
			item.report("this is %s, so Ray refuses it", item.kind()).fix("write a string")
		}
	}
}

func runtimeEnvTypes(c *check, env value) {
	for _, key := range []string{"working_dir", "image_uri", "py_executable", "worker_process_setup_hook"} {
		env.get(key).expect(aString)
	}
	for _, key := range []string{"py_modules", "excludes"} {
		env.get(key).expect(aList)
		expectStrings(env.get(key))
	}
	env.get("conda").expect(aString, aMapping)
	env.get("container").expect(aMapping)
	c.checkInstaller(env.get("pip"), "pip")
	c.checkInstaller(env.get("uv"), "uv")

	config := env.get("config")
	config.expect(aMapping)
	config.get("eager_install").expect(aBoolean)
	if timeout := config.get("setup_timeout_seconds"); timeout.present() {
		if seconds, ok := timeout.data.(int64); !ok || seconds <= 0 && seconds != -1 {
			timeout.report("Ray takes a whole number above 0, or -1 for no timeout").fix("write the seconds without quotes")
		}
	}
}

func (c *check) checkInstaller(installer value, name string) {
	installer.expect(aList, aMapping, aString)
	expectStrings(installer)
	if installer.kind() != aMapping {
		return
	}
	packages := installer.get("packages")
	if !packages.present() {
		installer.report("the mapping has no packages, so Ray refuses it").fix("list them under packages")
	}
	packages.expect(aList, aString)
	expectStrings(packages)
	installer.get(name + "_check").expect(aBoolean)
	installer.get(name + "_version").expect(aString)
	for key, entry := range installer.entries() {
		if known := installerKeys[name]; !slices.Contains(known, key) {
			entry.report("Ray refuses this key under %s", name).
				fix("%s", c.meant(key, slices.Values(known), "use only "+strings.Join(known, ", "))).doubtIf(newestSurveyed.Before(c.ray))
		}
	}
}

func runtimeEnvConflict(c *check, env value) {
	first := ""
	for _, key := range []string{"pip", "uv", "conda"} {
		if installer := env.get(key); installer.present() && first != "" {
			installer.report("Ray refuses %s beside %s", key, first).fix("keep one; conda can list pip packages itself")
		} else if installer.present() {
			first = key
		}
	}
	for _, image := range []string{"container", "image_uri"} {
		if v := env.get(image); v.data == "" || !v.present() || v.kind() == aMapping && len(v.fields()) == 0 {
			continue
		}
		for key, entry := range env.entries() {
			if entry.present() && key != image && key != "env_vars" && key != "config" && slices.Contains(runtimeEnvKeys, key) {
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
