// Package kubename tells whether Kubernetes accepts a name. It gives the answers of apimachinery's
// validation package, whose regular expressions are too slow to run on every name of every request.
package kubename

import "strings"

// What each kind of name may be, worded to follow "use" in a fix.
const (
	DNSLabelForm   = "at most 63 lower-case letters, digits and '-', with a letter or digit at each end"
	SubdomainForm  = "at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each dot"
	LabelValueForm = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
	QualifiedForm  = LabelValueForm + ", after an optional prefix such as example.com/"
	DataKeyForm    = "at most 253 letters, digits, '-', '_' and '.'"
	PortForm       = "at most 15 lower-case letters, digits and single inner hyphens, with at least one letter"
)

const (
	maxLabel     = 63
	maxSubdomain = 253
	maxPort      = 15
)

// DNSLabel reports whether s is an RFC 1123 label, as the names of containers and volumes must be.
func DNSLabel(s string) bool { return len(s) <= maxLabel && word(s, false) }

// Subdomain reports whether s is an RFC 1123 subdomain, as the names of most objects must be.
func Subdomain(s string) bool {
	if len(s) > maxSubdomain {
		return false
	}
	for part := range strings.SplitSeq(s, ".") {
		if !word(part, false) {
			return false
		}
	}
	return true
}

// Qualified reports whether s can be a label's key, a resource's name or a finalizer.
func Qualified(s string) bool {
	if prefix, name, ok := strings.Cut(s, "/"); ok {
		return Subdomain(prefix) && name != "" && LabelValue(name)
	}
	return s != "" && LabelValue(s)
}

// AnnotationKey reports whether s can be an annotation's key, whose prefix may have capitals.
func AnnotationKey(s string) bool { return Qualified(s) || Qualified(strings.ToLower(s)) }

// LabelValue reports whether s can be a label's value.
func LabelValue(s string) bool { return s == "" || len(s) <= maxLabel && word(s, true) }

// Port reports whether s can name a container's port.
func Port(s string) bool {
	return len(s) <= maxPort && word(s, false) && !strings.Contains(s, "--") && strings.Trim(s, "0123456789-") != ""
}

// DataKey reports whether s can be a key of a ConfigMap or a Secret.
func DataKey(s string) bool {
	return s != "" && s != "." && len(s) <= maxSubdomain && !strings.HasPrefix(s, "..") && word("x"+s+"x", true)
}

// word reports whether s is lower-case letters and digits with hyphens inside. Wide adds capitals, '_' and '.'.
func word(s string, wide bool) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', wide && 'A' <= c && c <= 'Z':
		case i > 0 && i < len(s)-1 && (c == '-' || wide && (c == '_' || c == '.')):
		default:
			return false
		}
	}
	return s != ""
}
