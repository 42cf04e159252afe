package runtimeenv

import (
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/rayschema"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

// eachEnv makes a rule out of a check on one runtime env.
func eachEnv(rule func(*facts.Object, *check.Reporter, embedded.Value)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		for _, env := range obj.RuntimeEnvs() {
			rule(obj, report, env)
		}
	}
}

var runtimeenvSyntax = check.Rule{
	ID:            "runtimeenv-syntax",
	Severity:      finding.Error,
	Summary:       "runtimeEnvYAML must be a YAML mapping.",
	KubeRayErrors: []string{"failed to unmarshal RuntimeEnvYAML"},
	Applies:       facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		report.Syntax(obj.JobRuntimeEnv().Document, "KubeRay refuses the job")
	},
}

var runtimeenvIgnoredKey = check.Rule{
	ID:       "runtimeenv-ignored-key",
	Severity: finding.Warning,
	Summary:  "A key of a runtime env is unknown or repeated.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		report.DuplicateKeys(obj.JobRuntimeEnv().Document)
		for _, env := range obj.RuntimeEnvs() {
			envSchema.CheckKeys(obj, report, env)
		}
	},
}

// The values are left out of messages, since they may be secrets.
var runtimeenvEnvVarType = check.Rule{
	ID:       "runtimeenv-env-var-type",
	Severity: finding.Error,
	Summary:  "env_vars must be a mapping of strings, in a job's runtime env as in Serve's.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		variables := env.Get("env_vars")
		// An empty string or list is dropped, unless it goes to the Jobs API as it is.
		if dropped := rayschema.PydanticMapping.Accepts(variables) && (obj.Job == nil || facts.SubmittedByShell(obj)); !dropped {
			rayschema.OfKind(embedded.Mapping).OrNull().Check(obj, report, variables)
		}
		for name, data := range ordered.Entries(variables.Fields()) {
			if _, ok := data.(string); ok {
				continue
			}
			v := embedded.Value{Document: env.Document, Path: variables.Path.Key(name), Data: data}
			n := report.AtValue(v, "the value is %s, and Ray takes only strings, so submission fails once the cluster is up", v.Kind()).Fix("put it in quotes")
			if v.Kind() == embedded.Number || v.Kind() == embedded.Boolean {
				n.Edit = &finding.Edit{Field: n.Field, Inner: v.Path}
			}
		}
	}),
}

var runtimeenvType = check.Rule{
	ID:       "runtimeenv-type",
	Severity: finding.Error,
	Summary:  "A key of a runtime env has the wrong type, or is one that Ray refuses.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		envSchema.Check(obj, report, env)
		for _, name := range []string{"pip", "uv"} {
			if v := env.Get(name); v.Kind() == embedded.Mapping && !v.Get("packages").Present() && envSchema.Knows(obj.Ray(), name) {
				report.AtValue(v, "the mapping has no packages, so Ray refuses it").Fix("list them under packages")
			}
		}
	}),
}

var runtimeenvConflict = check.Rule{
	ID:       "runtimeenv-conflict",
	Severity: finding.Error,
	Summary:  "pip, uv and conda exclude each other, and an image excludes nearly everything.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		first := ""
		for _, key := range []string{"pip", "uv", "conda"} {
			switch v := env.Get(key); {
			case !v.Present() || !envSchema.Knows(obj.Ray(), key):
			case first != "":
				// Ray 2.39 did not count an empty value.
				report.AtValue(v, "Ray refuses %s beside %s", key, first).Fix("keep one; conda can list pip packages itself").
					WarnIf((v.Empty() || env.Get(first).Empty()) && obj.Ray().Before(platform.MiddleCheckedRay))
			default:
				first = key
			}
		}
		for _, image := range []string{"container", "image_uri"} {
			if env.Get(image).Empty() {
				continue
			}
			for key, entry := range env.Entries() {
				if entry.Present() && key != image && key != "env_vars" && key != "config" {
					report.AtValue(entry, "beside %s Ray takes only env_vars and config", image).Fix("build it into the image").WarnIf(obj.RayIsNewer())
				}
			}
			return
		}
	}),
}

// KubeRay passes the runtime env as JSON in double quotes, where no escape keeps a $ from bash.
var runtimeenvExpansion = check.Rule{
	ID:       "runtimeenv-expansion",
	Severity: finding.Warning,
	With:     platform.SubmitterShell,
	Summary:  "The submitter's shell expands $ and backticks in the runtime env.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		obj.JobRuntimeEnv().Strings(func(text string) bool { return strings.ContainsAny(text, "$`") }, func(v embedded.Value, text string) {
			if what := obj.QuotedExpansion(text, &budget); what != "" {
				// Even a variable's name may be part of a password.
				if strings.HasPrefix(string(v.Path), "env_vars") && !strings.Contains(text, "${") {
					what = "a $ or ` in this value"
				}
				report.AtValue(v, "the submitter's shell expands %s before Ray sees it", what).Fix("use HTTPMode, which has no shell, or write the value out")
			}
		})
	},
}
