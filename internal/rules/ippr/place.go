package ippr

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/ippr"
)

func resizePath(obj *facts.Object) finding.Path { return obj.AnnotationPath(ippr.Annotation) }

func groupPath(name string) finding.Path { return finding.Path("groups").Key(name) }

// atValue reports a fault at the line of a value inside the annotation.
func atValue(obj *facts.Object, report *check.Reporter, path finding.Path, format string, args ...any) *check.Finding {
	return inside(obj, report.At(resizePath(obj), format, args...), path, false)
}

// atKey is atValue for a fault in the value's key.
func atKey(obj *facts.Object, report *check.Reporter, path finding.Path, format string, args ...any) *check.Finding {
	return inside(obj, report.At(resizePath(obj), format, args...), path, true)
}

func inside(obj *facts.Object, f *check.Finding, path finding.Path, ofKey bool) *check.Finding {
	if text := obj.Passed.Annotations[ippr.Annotation]; strings.Contains(text, "\n") {
		f.Line, f.Column = embedded.Value{Document: obj.ResizingText(), Path: path}.Position(ofKey)
	}
	return f
}

// violationPath returns the path with which a violation of the schema starts. A key in it is quoted if it has a colon.
func violationPath(violation string) finding.Path {
	return finding.Path(leadingPath.FindString(violation))
}

var (
	leadingPath = regexp.MustCompile(`^groups("(\\.|[^"\\])*"|[^:"])*`)
	faultOffset = regexp.MustCompile(`at byte (\d+)$`)
)

// atSyntaxFault places a finding where the annotation stops being JSON.
func atSyntaxFault(obj *facts.Object, f *check.Finding, fault error) *check.Finding {
	text := obj.Passed.Annotations[ippr.Annotation]
	if match := faultOffset.FindStringSubmatch(fault.Error()); match != nil && strings.Contains(text, "\n") {
		offset, _ := strconv.Atoi(match[1])
		before := text[:min(offset, len(text))]
		f.Line, f.Column = 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	}
	return f
}
