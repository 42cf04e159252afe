package validate

import (
	"slices"

	"raygate.io/raygate/pkg/finding"
)

// The ids of findings that the engine reports itself.
const (
	InternalError = "internal-error"
	InputLimit    = "input-limit"
	Unreadable    = "input-unreadable"
)

const (
	deny = finding.Error
	warn = finding.Warning
	off  = finding.Ignore
)

// rules is every built-in rule, in the order in which they run.
var rules = slices.Concat(inputRules, schemaRules, podRules)

var inputRules = []Rule{
	{"input-syntax", deny, "The file is not YAML or JSON that kubectl can read.", nil, nil},
	{InputLimit, deny, "A document, a quantity or an embedded text is past one of raygate's limits.", nil, nil},
	{Unreadable, warn, "A value does not fit KubeRay's or Kueue's types, so the object could not be judged or used.", nil, nil},
	{InternalError, warn, "A rule or a look-up failed. The other rules still decide.", nil, nil},
}
