package check

import (
	"fmt"
	"strings"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/pkg/finding"
)

// AtValue reports a fault at a value's line inside embedded YAML. The message starts with the value's path.
func (r *Reporter) AtValue(v embedded.Value, format string, args ...any) *Finding {
	return r.inside(v, false, format, args...)
}

// AtKey is AtValue for a fault in the value's key.
func (r *Reporter) AtKey(v embedded.Value, format string, args ...any) *Finding {
	return r.inside(v, true, format, args...)
}

func (r *Reporter) inside(v embedded.Value, atKey bool, format string, args ...any) *Finding {
	if r.Full() {
		return &Finding{}
	}
	message := fmt.Sprintf(format, args...)
	f := r.At(v.Document.Field, "%s", message)
	if v.Path != "" {
		f.Message = OneLine(string(v.Path)) + ": " + message
	}
	// An entry that moves within its list stays the same finding.
	f.Identity = withoutIndexes(v.Path) + message
	f.Line, f.Column = v.Position(atKey)
	return f
}

func withoutIndexes(path finding.Path) string {
	var keys strings.Builder
	for _, step := range path.Steps() {
		keys.WriteString(step.Key + ".")
	}
	return keys.String()
}

// Syntax reports embedded text that is not a YAML mapping, and says whether it found nothing to report.
func (r *Reporter) Syntax(d *embedded.Document, consequence string) bool {
	switch root := d.Root(); {
	case d.Fault != nil && !d.Fault.Limit:
		f := r.At(d.Field, "the text is not valid YAML (%s), so %s", OneLine(d.Fault.Message), consequence).Fix("correct the YAML")
		f.Line, f.Column = d.Fault.Line, d.Fault.Column
	case root.Present() && root.Kind() != embedded.Mapping:
		r.At(d.Field, "the text is %s, not a mapping, so %s", root.Kind(), consequence).Fix("write it as key: value lines under `|`")
	default:
		return true
	}
	return false
}

// DuplicateKeys reports the keys of embedded YAML that lose their value to a later one.
func (r *Reporter) DuplicateKeys(d *embedded.Document) {
	for _, duplicate := range d.Duplicates() {
		f := r.At(d.Field, "%s is set twice, and only the last counts", OneLine(string(duplicate.Field))).Fix("merge the two")
		f.Line, f.Column = duplicate.Key.Line, duplicate.Key.Column
	}
}
