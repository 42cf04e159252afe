package runtimeenv

import (
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/rayschema"
)

// The form of a runtime env, after ray/_private/runtime_env/validation.py.
var (
	stringList = rayschema.ListOf(rayschema.OfKind(embedded.String))
	// packageList may also be the name of a requirements file.
	packageList = rayschema.OfKind(embedded.List, embedded.String).Of(rayschema.OfKind(embedded.String)).OrNull()
	installer   = rayschema.OfKind(embedded.List, embedded.Mapping, embedded.String).Of(rayschema.OfKind(embedded.String)).OrNull()
	// Ray passes over an empty value of any type here.
	optionalText = rayschema.OfKind(embedded.String).Or(embedded.Value.Empty).OrNull()

	envSchema = rayschema.OfKind(embedded.Mapping).With(map[string]rayschema.Schema{
		"env_vars": {}, "java_jars": {}, "nsight": {}, "rocprof_sys": rayschema.Schema{}.Since(52),
		"working_dir": rayschema.OfKind(embedded.String).OrNull(), "py_modules": stringList.OrNull(), "excludes": stringList.OrNull(),
		"image_uri": optionalText, "worker_process_setup_hook": optionalText, "py_executable": optionalText.Since(52),
		"container": rayschema.OfKind(embedded.Mapping).Or(embedded.Value.Empty).OrNull(),
		"conda":     rayschema.OfKind(embedded.String, embedded.Mapping).OrNull(),
		"pip": installer.Only(map[string]rayschema.Schema{
			"packages": packageList, "pip_check": rayschema.OfKind(embedded.Boolean), "pip_version": rayschema.OfKind(embedded.String), "pip_install_options": stringList.Since(52),
		}),
		"uv": installer.Since(40).Only(map[string]rayschema.Schema{
			"packages": stringList.OrNull(), "uv_check": rayschema.OfKind(embedded.Boolean), "uv_version": rayschema.OfKind(embedded.String), "uv_pip_install_options": stringList.Since(52),
		}),
		"config": rayschema.OfKind(embedded.Mapping).OrNull().With(map[string]rayschema.Schema{
			"eager_install": rayschema.OfKind(embedded.Boolean), "log_files": stringList.OrNull().Since(39),
			"setup_timeout_seconds": {Wants: "a whole number above 0 without quotes, or -1 for no timeout", Accepts: func(v embedded.Value) bool {
				seconds, whole := v.Data.(int64)
				return whole && (seconds > 0 || seconds == -1) || v.Data == true
			}},
		}),
	})
)
