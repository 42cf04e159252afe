package finding

import (
	"iter"
	"strconv"
	"strings"
)

// Path names a field as Kubernetes does: spec.workerGroupSpecs[0].replicas, or
// metadata.labels[kueue.x-k8s.io/queue-name] for a key that is not a plain word. The empty Path is the object.
type Path string

// PathOf joins the tokens of a JSON Pointer, taking numbers to be list indexes.
func PathOf(tokens iter.Seq[string]) Path {
	var path Path
	for token := range tokens {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 {
			path = path.Index(i)
		} else {
			path = path.Key(token)
		}
	}
	return path
}

// Child appends field names that are known to be plain words, such as "template.spec".
func (p Path) Child(names string) Path {
	if p == "" {
		return Path(names)
	}
	return p + "." + Path(names)
}

// Key appends a map key of any form.
func (p Path) Key(key string) Path {
	switch {
	case consistsOf(key, "-_"):
		return p.Child(key)
	case consistsOf(key, "-_./"):
		return p + "[" + Path(key) + "]"
	default:
		return p + "[" + Path(strconv.Quote(key)) + "]"
	}
}

// Index appends a list index.
func (p Path) Index(i int) Path {
	return p + "[" + Path(strconv.Itoa(i)) + "]"
}

// Within reports whether p is parent or lies below it.
func (p Path) Within(parent Path) bool {
	rest, ok := strings.CutPrefix(string(p), string(parent))
	return ok && (parent == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Step is one element of a Path: a list index, or a map key where Index is negative.
type Step struct {
	Key   string
	Index int
}

// Steps splits the path.
func (p Path) Steps() []Step {
	var steps []Step
	for rest := string(p); rest != ""; {
		step := Step{Index: -1}
		if inner, ok := strings.CutPrefix(rest, "["); !ok {
			rest = strings.TrimPrefix(rest, ".")
			end := strings.IndexAny(rest, ".[")
			if end < 0 {
				end = len(rest)
			}
			step.Key, rest = rest[:end], rest[end:]
		} else if quoted, err := strconv.QuotedPrefix(inner); err == nil {
			step.Key, _ = strconv.Unquote(quoted)
			rest = strings.TrimPrefix(inner[len(quoted):], "]")
		} else {
			step.Key, rest, _ = strings.Cut(inner, "]")
			if i, err := strconv.Atoi(step.Key); err == nil {
				step = Step{Index: i}
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// consistsOf reports whether s is made of ASCII letters, digits and the given marks, and is not empty.
func consistsOf(s, marks string) bool {
	for i := range len(s) {
		c := s[i]
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && strings.IndexByte(marks, c) < 0 {
			return false
		}
	}
	return s != ""
}
