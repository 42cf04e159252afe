package validate

import (
	"fmt"
	"slices"
	"strings"

	"raygate.io/raygate/pkg/rayversion"
)

// KubeRay hands serveConfigV2 to Serve unchecked, once the cluster is up. These rules follow ray/serve/schema.py.

var (
	serveKeys       = []string{"applications", "proxy_location", "http_options", "grpc_options", "logging_config", "target_capacity"}
	applicationKeys = []string{
		"name", "route_prefix", "import_path", "runtime_env", "host", "port", "deployments", "args", "logging_config",
		"autoscaling_policy", "external_scaler_enabled",
	}
	deploymentKeys = []string{
		"name", "num_replicas", "max_ongoing_requests", "max_queued_requests", "user_config", "autoscaling_config", "ray_actor_options",
		"graceful_shutdown_wait_loop_s", "graceful_shutdown_timeout_s", "health_check_period_s", "health_check_timeout_s",
		"placement_group_bundles", "placement_group_strategy", "placement_group_bundle_label_selector", "max_replicas_per_node",
		"logging_config", "request_router_config",
	}
	actorKeys = []string{"runtime_env", "num_cpus", "num_gpus", "memory", "resources", "accelerator_type", "label_selector", "fallback_strategy"}
)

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
	if c.ray.Before(rayversion.Since(39)) || !c.serve().get("applications").present() {
		return
	}
	c.serve().unknownKeys(serveKeys)
	for _, app := range c.applications() {
		app.unknownKeys(applicationKeys)
	}
	for _, deployment := range c.deployments() {
		if old := deployment.get("max_concurrent_queries"); old.present() {
			old.report("Ray no longer reads this key").fix("rename it to max_ongoing_requests")
		}
		if old := deployment.get("autoscaling_config").get("target_num_ongoing_requests_per_replica"); old.present() {
			old.report("Ray no longer reads this key").fix("rename it to target_ongoing_requests")
		}
		deployment.unknownKeys(append(slices.Clip(deploymentKeys), "max_concurrent_queries"))
		deployment.get("ray_actor_options").unknownKeys(actorKeys)
	}
}

// within reports a value that is present, and not a number for which ok holds.
func (v value) within(want string, ok func(float64) bool) {
	if number, numeric := v.number(); v.present() && (!numeric || !ok(number)) {
		v.report("Serve takes %s here, so it refuses the config", want).fix("write %s", want)
	}
}

func atLeast(least float64) func(float64) bool { return func(n float64) bool { return n >= least } }

func serveValues(c *check) {
	config := c.serve()
	config.get("applications").expect(aList)
	config.get("http_options").expect(aMapping)
	config.get("grpc_options").expect(aMapping)
	config.get("target_capacity").within("a number from 0 to 100", func(n float64) bool { return n >= 0 && n <= 100 })
	locations := []string{"EveryNode", "HeadOnly", "Disabled"}
	if location := config.get("proxy_location"); location.present() && !slices.Contains(locations, fmt.Sprint(location.data)) {
		location.report("%s is not a proxy location, so Serve refuses the config", q(fmt.Sprint(location.data))).fix("use EveryNode, HeadOnly or Disabled")
	}
	for _, app := range c.applications() {
		app.expect(aMapping)
		app.get("deployments").expect(aList)
		app.get("runtime_env").expect(aMapping)
		app.get("args").expect(aMapping)
		if name := app.get("name"); name.data == "" {
			name.report("the name is empty, so Serve refuses the config").fix("name the application")
		}
		for _, key := range []string{"host", "port"} {
			if v := app.get(key); v.present() {
				v.report("Serve refuses %s inside an application", key).fix("move it to http_options")
			}
		}
	}
	for _, deployment := range c.deployments() {
		deploymentValues(deployment)
	}
}

func deploymentValues(d value) {
	if d.expect(aMapping); d.kind() == aMapping && !d.get("name").present() {
		d.report("the deployment has no name, so Serve refuses the config").fix("add the name that it has in the code")
	}
	for _, key := range []string{"user_config", "autoscaling_config", "ray_actor_options"} {
		d.get(key).expect(aMapping)
	}
	d.get("max_ongoing_requests").within("1 or more", atLeast(1))
	d.get("max_queued_requests").within("1 or more, or -1", func(n float64) bool { return n >= 1 || n == -1 })
	for _, key := range []string{"num_cpus", "num_gpus", "memory"} {
		d.get("ray_actor_options").get(key).within("a plain number, 0 or more", atLeast(0))
	}
	d.get("ray_actor_options").get("resources").expect(aMapping)
	if perNode := d.get("max_replicas_per_node"); perNode.present() && d.get("placement_group_bundles").present() {
		perNode.report("Serve refuses this beside placement_group_bundles").fix("remove one of them")
	}
}

func serveReplicas(c *check) {
	for _, d := range c.deployments() {
		replicas, scaling := d.get("num_replicas"), d.get("autoscaling_config")
		most := 100.0
		if replicas.data != "auto" {
			most = 1
			if replicas.within(`a number above 0, or "auto"`, atLeast(1)); replicas.present() && scaling.present() {
				replicas.report("Serve refuses a fixed number beside autoscaling_config").fix(`remove it, or write "auto"`)
			}
		}
		scaling.get("min_replicas").within("0 or more", atLeast(0))
		scaling.get("max_replicas").within("1 or more", atLeast(1))
		written, stated := scaling.get("max_replicas").number()
		if stated {
			most = written
		}
		for _, key := range []string{"min_replicas", "initial_replicas"} {
			if number, _ := scaling.get(key).number(); number > most && most >= 1 && (stated || !scaling.get("max_replicas").present()) {
				scaling.get(key).report("%g is above max_replicas, which is %g, so the application fails to deploy", number, most).fix("raise max_replicas")
			}
		}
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
