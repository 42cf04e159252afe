// Package fieldcheck has the checks that the API server makes on fields of both Pods and Services.
package fieldcheck

import (
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	netutils "k8s.io/utils/net"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

// Checker checks the fields that go into one object that KubeRay will create.
type Checker struct {
	Report *check.Reporter
	// Target names that object in messages.
	Target string
	// Dormant says that none is created for now, as in a group that can have no pods. The rest of the cluster runs.
	Dormant bool
}

// Invalid reports a fault, given without its consequence.
func (c Checker) Invalid(field finding.Path, fault string) *check.Finding {
	f := c.Report.At(field, "%s, so the API server will refuse the %s", fault, c.Target)
	f.Dormant = c.Dormant
	return f
}

// Required reports a field that is empty.
func (c Checker) Required(at *fieldpath.Path, value, what string) {
	if value == "" {
		c.Invalid(at.Field(), what+" is missing").Fix("set it")
	}
}

// NameFormat is a kind of name in Kubernetes.
type NameFormat struct {
	valid func(string) bool
	text  string
}

// The kinds of name.
var (
	DNSLabel      = NameFormat{kubename.DNSLabel, kubename.DNSLabelForm}
	Subdomain     = NameFormat{kubename.Subdomain, kubename.SubdomainForm}
	QualifiedName = NameFormat{kubename.Qualified, kubename.QualifiedForm}
	LabelValue    = NameFormat{kubename.LabelValue, kubename.LabelValueForm}
	PortName      = NameFormat{kubename.Port, kubename.PortForm}
	DataKey       = NameFormat{kubename.DataKey, kubename.DataKeyForm}
)

// Name reports a name that does not have its format, and says whether it has.
func (c Checker) Name(at *fieldpath.Path, name, what string, format NameFormat) bool {
	valid := format.valid(name)
	if !valid {
		c.InvalidName(at.Field(), name, what, format.text)
	}
	return valid
}

// OptionalName is Name for a field that may be left out.
func (c Checker) OptionalName(at *fieldpath.Path, name, what string, format NameFormat) bool {
	return name == "" || c.Name(at, name, what, format)
}

// InvalidName reports a name, with the format that it should have.
func (c Checker) InvalidName(field finding.Path, name, what, format string) *check.Finding {
	return c.Invalid(field, check.Quote(name)+" is not a valid "+what).Fix("use %s", format)
}

// OneOf reports a value that is none of the choices, and says whether it is one. An empty choice, which must
// come first, lets the field be left out.
func (c Checker) OneOf(at *fieldpath.Path, value, what string, choices ...string) bool {
	if slices.Contains(choices, value) {
		return true
	}
	if choices[0] == "" {
		choices = choices[1:]
	}
	f := c.Invalid(at.Field(), check.Quote(value)+" is not a valid "+what).Fix("use one of %s", strings.Join(choices, ", "))
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		f.Fix("write %s", choices[i]).Repair(choices[i])
	}
	return false
}

// InRange reports a number outside its bounds, and says whether it is within them.
func (c Checker) InRange(at *fieldpath.Path, value int64, what string, low, high int64) bool {
	within := low <= value && value <= high
	if !within {
		c.Invalid(at.Field(), what+" is out of range").Fix("use a number from %d to %d, not %d", low, high, value)
	}
	return within
}

// Labels checks a map of labels, except the values that KubeRay will overwrite.
func (c Checker) Labels(at *fieldpath.Path, labels map[string]string, overwritten func(key string) bool) {
	for key, value := range labels {
		if !kubename.Qualified(key) {
			c.InvalidName(at.Field().Key(key), key, "label key", kubename.QualifiedForm)
		} else if !kubename.LabelValue(value) && (overwritten == nil || !overwritten(key)) {
			c.InvalidName(at.Field().Key(key), value, "label value", kubename.LabelValueForm)
		}
	}
}

// Annotations checks a map of annotations.
func (c Checker) Annotations(at *fieldpath.Path, annotations map[string]string) {
	size := 0
	for key, value := range annotations {
		size += len(key) + len(value)
		if !kubename.AnnotationKey(key) {
			c.InvalidName(at.Field().Key(key), key, "annotation key", kubename.QualifiedForm)
		}
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		c.Invalid(at.Field(), "the annotations hold more than 256 KiB").Fix("move large values to a ConfigMap")
	}
}

// IP checks an address. It allows octets with leading zeros, as most API servers do.
func (c Checker) IP(at *fieldpath.Path, ip string) {
	if netutils.ParseIPSloppy(ip) == nil {
		c.Invalid(at.Field(), check.Quote(ip)+" is not an IP address").Fix("write it as in 10.0.0.1")
	}
}

// Seen finds values that must be unique.
type Seen[T comparable] map[T]bool

// Again adds a value, and reports whether it was there already.
func (s Seen[T]) Again(value T) bool {
	again := s[value]
	s[value] = true
	return again
}
