package input

import (
	"crypto/sha256"
	"fmt"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
)

var inputSyntax = check.Rule{
	ID:       check.InputSyntax,
	Severity: finding.Error,
	Summary:  "The file is not YAML or JSON that kubectl can read, or under --render a chart or an overlay does not render.",
}

// The readers report the limits on documents and quantities. These are the ones on text inside an object.
var inputLimit = check.Rule{
	ID:       check.InputLimit,
	Severity: finding.Error,
	Policy:   true,
	Summary:  "A document, a quantity or an embedded text is past one of raygate's limits.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		pastLimit := func(d *embedded.Document, text string) {
			if d.Fault != nil && d.Fault.Limit {
				report.At(d.Field, "%s, so raygate did not check the embedded YAML", d.Fault.Message).Fix("make it smaller").Identity = digest(text)
			} else if obj.TooManyRuntimeEnvImages() {
				report.At(d.Field, "the runtime envs have over %d KiB of different image references, so raygate did not check them all", facts.MaxRuntimeEnvImageBytes>>10).
					Fix("make it smaller").Identity = digest(text)
			}
		}
		if obj.Job != nil {
			pastLimit(obj.JobRuntimeEnv().Document, obj.Job.RuntimeEnvYAML)
		} else if obj.Service != nil {
			pastLimit(obj.ServeConfig().Document, obj.Service.ServeConfigV2)
		}
		for _, g := range obj.Groups() {
			for key, text := range g.Params {
				if len(text) > shell.MaxLength {
					report.At(g.ParamPath(key), "the value is longer than %d KiB, so raygate did not check it", shell.MaxLength>>10).Fix("make it smaller").Identity = digest(text)
				}
			}
		}
		report.SortByField()
	},
}

// digest names a text that was not checked, so that a stored object excuses only that very text.
func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// kubectl keeps the last value and sends only that, so the API server never sees the repeat.
var inputRepeatedKey = check.Rule{
	ID:       check.RepeatedKey,
	Severity: finding.Warning,
	Summary:  "A mapping has the same key twice with the same value, which loses nothing until one of them is changed.",
}

var inputUnreadable = check.Rule{
	ID:       check.Unreadable,
	Severity: finding.Error,
	Summary:  "A value does not fit KubeRay's or Kueue's types. It is a warning in an object that only stands in for the cluster's state.",
}

var internalError = check.Rule{
	ID:       check.InternalError,
	Severity: finding.Warning,
	Summary:  "A rule or a look-up failed. The other rules still decide.",
}
