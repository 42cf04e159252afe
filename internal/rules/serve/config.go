package serve

import (
	"fmt"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/rayschema"
	"raygate.io/raygate/pkg/finding"
)

// KubeRay hands serveConfigV2 to Serve unchecked, once the cluster is up. schema.go says what each key takes.

var serveSyntax = check.Rule{
	ID:       "serve-syntax",
	Severity: finding.Error,
	Summary:  "serveConfigV2 must be a YAML mapping with applications.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		config := obj.ServeConfig()
		if !report.Syntax(config.Document, "no application is deployed") || config.Document.Fault != nil || config.Get("applications").Present() {
			return
		}
		// Without any config, applications may be deployed by other means.
		report.AtValue(config, "the config has no applications key, so the RayService never turns ready").
			Fix("list the applications under applications").WarnIf(!config.Present() || obj.Ray().Before(platform.RayMultiApplicationOnly))
	},
}

var serveIgnoredKey = check.Rule{
	ID:       "serve-ignored-key",
	Severity: finding.Warning,
	Summary:  "A key in serveConfigV2 is unknown, outdated or repeated.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		report.DuplicateKeys(obj.ServeConfig().Document)
		// Older releases had other keys.
		if obj.Ray().Before(platform.OldestCheckedRay) || !obj.ServeConfig().Get("applications").Present() {
			return
		}
		configSchema.CheckKeys(obj, report, obj.ServeConfig())
		for _, app := range obj.LLMApps() {
			for _, options := range deploymentOptions(app) {
				autoscalingSchema.CheckKeys(obj, report, options.Get("autoscaling_config"))
				if old := options.Get("autoscaling_config").Get("target_num_ongoing_requests_per_replica"); old.Present() {
					report.AtKey(old, "Ray no longer reads this key").Fix("rename it to target_ongoing_requests")
				}
			}
		}
		for _, deployment := range obj.Deployments() {
			if old := deployment.Get("max_concurrent_queries"); old.Present() {
				report.AtKey(old, "Ray no longer reads this key").Fix("rename it to max_ongoing_requests")
			}
			if old := deployment.Get("autoscaling_config").Get("target_num_ongoing_requests_per_replica"); old.Present() {
				report.AtKey(old, "Ray no longer reads this key").Fix("rename it to target_ongoing_requests")
			}
		}
	},
}

var serveValue = check.Rule{
	ID:       "serve-value",
	Severity: finding.Error,
	Summary:  "A value in serveConfigV2 is one that Serve refuses.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		config := obj.ServeConfig()
		if config.Kind() != embedded.Mapping {
			return
		}
		configSchema.Check(obj, report, config)
		options := config.Get("http_options")
		set := func(key string) bool { return options.Get(key).Present() && options.Get(key).Data != "" }
		if set("ssl_keyfile") != set("ssl_certfile") && configSchema.Keys["http_options"].Knows(obj.Ray(), "ssl_keyfile") {
			report.AtValue(options, "Serve takes ssl_keyfile and ssl_certfile only together, so it refuses the config").Fix("set both, or neither").
				WarnIf(obj.Ray().Before(platform.MiddleCheckedRay))
		}
		for _, app := range obj.Applications() {
			if name := app.Get("name"); name.Data == "" {
				report.AtValue(name, "the name is empty, so Serve refuses the config").Fix("name the application")
			}
			for _, key := range []string{"host", "port"} {
				if v := app.Get(key); v.Written() {
					report.AtKey(v, "Serve refuses %s inside an application", key).Fix("move it to http_options")
				}
			}
			if modules := app.Get("runtime_env").Get("py_modules"); modules.Written() && !modules.Present() {
				rayschema.OfKind(embedded.List).Check(obj, report, modules)
			}
		}
		for _, d := range obj.Deployments() {
			if d.Kind() == embedded.Mapping && !d.Get("name").Present() {
				report.AtValue(d, "the deployment has no name, so Serve refuses the config").Fix("add the name that it has in the code")
			}
		}
	},
}

var serveDuplicate = check.Rule{
	ID:       "serve-duplicate",
	Severity: finding.Error,
	Summary:  "Two applications have one name or one route prefix. Defaults count.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		apps := obj.Applications()
		if len(apps) < 2 {
			return
		}
		for _, field := range []struct{ key, byDefault string }{{"name", "default"}, {"route_prefix", "/"}} {
			seen := map[string]bool{}
			for _, app := range apps {
				at, text := app, field.byDefault
				if facts.Has(app.Fields(), field.key) {
					at = app.Get(field.key)
					text, _ = at.Data.(string)
				}
				if seen[text] && text != "" && app.Kind() == embedded.Mapping {
					report.AtValue(at, "two applications have the %s %s, so Serve refuses the whole config", field.key, check.Quote(text)).Fix("give each its own %s", field.key)
				}
				seen[text] = true
			}
		}
	},
}

var serveImportPath = check.Rule{
	ID:       "serve-import-path",
	Severity: finding.Error,
	Summary:  "Each application needs an import_path of the form module:app.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.Applications() {
			v := app.Get("import_path")
			text, _ := v.Data.(string)
			separator := "."
			if strings.Contains(text, ":") {
				separator = ":"
			}
			last := strings.LastIndex(text, separator)
			switch {
			case app.Kind() != embedded.Mapping:
			case !v.Present():
				report.AtValue(app, "the application has no import_path, so Serve refuses the config").Fix("add import_path: module:app")
			case last <= 0 || last == len(text)-1 || strings.Count(text, ":") > 1:
				report.AtValue(v, "%s is not of the form module:app, so Serve refuses the config", check.Quote(fmt.Sprint(v.Data))).Fix("write module:app or module.app")
			case strings.Contains(text, "/") || strings.HasSuffix(text[:last], ".py"):
				module := strings.Trim(strings.ReplaceAll(strings.TrimSuffix(text[:last], ".py"), "/", "."), ".")
				report.AtValue(v, "%s names a file, not a module, so the import fails", check.Quote(text)).Fix("name the module, as in %s", check.Quote(module+text[last:])).WarnIf(true)
			}
		}
	},
}

var serveRoutePrefix = check.Rule{
	ID:       "serve-route-prefix",
	Severity: finding.Error,
	Summary:  "A route prefix starts with a slash, and has no final slash and no braces.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.Applications() {
			v := app.Get("route_prefix")
			text, _ := v.Data.(string)
			var fixes []string
			if !strings.HasPrefix(text, "/") {
				fixes = append(fixes, "start it with '/'")
			}
			if text != "/" && strings.HasSuffix(text, "/") {
				fixes = append(fixes, "leave out the final '/'")
			}
			if strings.ContainsAny(text, "{}") {
				fixes = append(fixes, "leave out the braces")
			}
			if v.Present() && len(fixes) > 0 {
				report.AtValue(v, "%s is not a route prefix, so the application fails to deploy", check.Quote(fmt.Sprint(v.Data))).Fix("%s", strings.Join(fixes, ", and "))
			}
		}
	},
}
