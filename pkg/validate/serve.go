package validate

import (
	"fmt"
	"math"
	"strings"

	"raygate.io/raygate/pkg/rayversion"
)

// KubeRay hands serveConfigV2 to Serve unchecked, once the cluster is up. serve_form.go says what each key takes.

// serve returns a RayService's serveConfigV2, which is absent for the other kinds.
func (c *check) serve() value {
	return c.serveConfig.get(func() *embedded {
		if c.Service == nil {
			return c.embed("", "")
		}
		return c.embed("spec.serveConfigV2", c.Service.ServeConfigV2)
	}).root()
}

func (c *check) applications() []value { return c.serve().get("applications").items() }

func (c *check) deployments() []value {
	var deployments []value
	for _, app := range c.applications() {
		deployments = append(deployments, app.get("deployments").items()...)
	}
	return deployments
}

func serveSyntax(c *check) {
	config := c.serve()
	if !config.in.reportSyntax("no application is deployed") || config.in.fault != nil || config.get("applications").present() {
		return
	}
	// Without any config, applications may be deployed by other means.
	config.report("the config has no applications key, so the RayService never turns ready").
		fix("list the applications under applications").doubtIf(!config.present() || c.ray.Before(rayversion.Since(8)))
}

func serveIgnoredKeys(c *check) {
	c.serve().in.reportDuplicates()
	// Older releases had other keys.
	if c.ray.Before(rayversion.Since(oldestSurveyed)) || !c.serve().get("applications").present() {
		return
	}
	c.serve().unknownKeys(serveForm)
	for _, deployment := range c.deployments() {
		if old := deployment.get("max_concurrent_queries"); old.present() {
			old.reportKey("Ray no longer reads this key").fix("rename it to max_ongoing_requests")
		}
		if old := deployment.get("autoscaling_config").get("target_num_ongoing_requests_per_replica"); old.present() {
			old.reportKey("Ray no longer reads this key").fix("rename it to target_ongoing_requests")
		}
	}
}

func serveValues(c *check) {
	config := c.serve()
	if config.kind() != aMapping {
		return
	}
	config.conform(serveForm, false)
	options := config.get("http_options")
	set := func(key string) bool { return options.get(key).present() && options.get(key).data != "" }
	if set("ssl_keyfile") != set("ssl_certfile") && c.reads(serveForm.keys["http_options"], "ssl_keyfile") {
		options.report("Serve takes ssl_keyfile and ssl_certfile only together, so it refuses the config").fix("set both, or neither").
			doubtIf(c.ray.Before(rayversion.Since(52)))
	}
	for _, app := range c.applications() {
		if name := app.get("name"); name.data == "" {
			name.report("the name is empty, so Serve refuses the config").fix("name the application")
		}
		for _, key := range []string{"host", "port"} {
			if v := app.get(key); v.written() {
				v.reportKey("Serve refuses %s inside an application", key).fix("move it to http_options")
			}
		}
		if modules := app.get("runtime_env").get("py_modules"); modules.written() && !modules.present() {
			modules.conform(ofKind(aList), false)
		}
	}
	for _, d := range c.deployments() {
		if d.kind() == aMapping && !d.get("name").present() {
			d.report("the deployment has no name, so Serve refuses the config").fix("add the name that it has in the code")
		}
	}
}

var replicasForm = wholeThat(`a number above 0, or "auto"`, between(1, math.Inf(1))).orNull()

func serveReplicas(c *check) {
	for _, app := range c.applications() {
		external := app.get("external_scaler_enabled")
		for _, d := range app.get("deployments").items() {
			replicas, scaling := d.get("num_replicas"), d.get("autoscaling_config")
			auto := replicas.data == "auto"
			if !auto {
				if replicas.conform(replicasForm, false); replicas.present() && scaling.present() {
					replicas.report("Serve refuses a fixed number beside autoscaling_config").fix(`remove it, or write "auto"`)
				}
			}
			if external.data == true && (auto || scaling.present()) && c.reads(applicationForm, "external_scaler_enabled") {
				d.report("Serve refuses its own autoscaling beside external_scaler_enabled").fix("give the deployment a fixed num_replicas").
					doubtIf(c.ray.Before(rayversion.Since(54)))
			}
			checkReplicaBounds(scaling, auto)
		}
	}
}

func checkReplicaBounds(scaling value, auto bool) {
	// A bound that Serve cannot read has been reported, and NaN keeps it out of every comparison.
	bound := func(key string, byDefault float64) float64 {
		v := scaling.get(key)
		if number, _ := v.number(); v.present() && autoscalingForm.keys[key].holds(v) {
			return math.Trunc(number)
		} else if v.written() {
			return math.NaN()
		}
		return byDefault
	}
	least, initial, most := bound("min_replicas", 1), bound("initial_replicas", math.NaN()), bound("max_replicas", 1)
	if auto {
		most = bound("max_replicas", 100)
	}
	const above = "%g is above max_replicas, which is %g, so the application fails to deploy"
	if least > most {
		scaling.get("min_replicas").report(above, least, most).fix("raise max_replicas")
	}
	if initial > most {
		scaling.get("initial_replicas").report(above, initial, most).fix("raise max_replicas")
	} else if initial < least {
		scaling.get("initial_replicas").report("%g is below min_replicas, which is %g, so the application fails to deploy", initial, least).fix("raise it, or remove it")
	}
}

func serveDuplicates(c *check) {
	apps := c.applications()
	if len(apps) < 2 {
		return
	}
	for _, field := range []struct{ key, byDefault string }{{"name", "default"}, {"route_prefix", "/"}} {
		seen := map[string]bool{}
		for _, app := range apps {
			at, text := app, field.byDefault
			if has(app.fields(), field.key) {
				at = app.get(field.key)
				text, _ = at.data.(string)
			}
			if seen[text] && text != "" && app.kind() == aMapping {
				at.report("two applications have the %s %s, so Serve refuses the whole config", field.key, q(text)).fix("give each its own %s", field.key)
			}
			seen[text] = true
		}
	}
}

func serveImportPath(c *check) {
	for _, app := range c.applications() {
		v := app.get("import_path")
		text, _ := v.data.(string)
		separator := "."
		if strings.Contains(text, ":") {
			separator = ":"
		}
		last := strings.LastIndex(text, separator)
		switch {
		case app.kind() != aMapping:
		case !v.present():
			app.report("the application has no import_path, so Serve refuses the config").fix("add import_path: module:app")
		case last <= 0 || last == len(text)-1 || strings.Count(text, ":") > 1:
			v.report("%s is not of the form module:app, so Serve refuses the config", q(fmt.Sprint(v.data))).fix("write module:app or module.app")
		case strings.Contains(text, "/") || strings.HasSuffix(text[:last], ".py"):
			v.report("%s names a file, not a module, so the import fails", q(text)).fix("use dots between folders, and leave out .py").doubtIf(true)
		}
	}
}

func serveRoutePrefix(c *check) {
	for _, app := range c.applications() {
		v := app.get("route_prefix")
		text, _ := v.data.(string)
		if v.present() && (!strings.HasPrefix(text, "/") || text != "/" && strings.HasSuffix(text, "/") || strings.ContainsAny(text, "{}")) {
			v.report("%s is not a route prefix, so the application fails to deploy", q(fmt.Sprint(v.data))).fix("start it with '/', and leave out a final '/' and any braces")
		}
	}
}
