package lint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/placeholder"
	"raygate.io/raygate/pkg/finding"
)

var (
	// figure matches the values that a message names: what it quotes, numbers, and words that are not English.
	figure = lazyRegexp(`"(?:[^"\\]|\\.)*"|\b\d+\b|\b\w+[_./][\w./-]*\w`)
	// anyWord is for fields so near to a finding that it may name their value in passing.
	anyWord = lazyRegexp(`"(?:[^"\\]|\\.)*"|\w[\w./-]*\w`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// settled reports whether a finding goes away with some value of one unknown field. No made-up word is that of the
// volume which a mount asks for, but the real value may well be.
func (q *inquiry) settled(f finding.Finding) bool {
	around := f.Field[:max(0, strings.LastIndexAny(string(f.Field), ".["))]
	if container, _, ok := strings.Cut(string(f.Field), ".resources."); ok {
		around = finding.Path(container).Child("resources")
	}
	for _, near := range []bool{true, false} {
		for _, tried := range q.unknowns {
			if near != (tried.Path.Within(f.Field) || strings.Contains(string(around), "ontainers[") && tried.Path.Within(around)) {
				continue
			}
			if q.budget < 0 {
				// What could not be tried counts against a finding only where it lies next to it.
				return near
			}
			if slices.ContainsFunc(q.candidates(tried, f, near), func(value any) bool { return q.settles(tried, value, f) }) {
				return true
			}
		}
	}
	return false
}

// candidates returns the values that a finding names, and those of the field's namesakes.
func (q *inquiry) candidates(u *unknown, f finding.Finding, near bool) []any {
	if u.shape > number || u.key() == "image" || u.key() == "groupName" || u.Holder != placeholder.Strict && !placeholder.Whole(u.Text) {
		return nil
	}
	var values []any
	add := func(value any) {
		text, isText := value.(string)
		if isText && (text == "" || placeholder.First(text) != "" || !u.canBe(text)) || slices.Contains(values, value) || !isText && u.shape == word {
			return
		}
		values = append(values, value)
	}
	for _, text := range q.meaningful(u) {
		add(text)
	}
	named, restore := figure(), restoring(q.labels, q.others)
	if near && u.shape == word {
		named = anyWord()
	}
	for _, text := range named.FindAllString(restore.Replace(f.Message+" "+f.Fix), -1) {
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
		if n, err := strconv.ParseInt(text, 10, 32); err == nil && u.shape == number {
			add(n)
		} else if u.shape == word {
			add(text)
		}
	}
	if u.shape == word && (u.Holder != placeholder.Strict || strings.Contains(string(u.Path), "metadata.")) {
		add("true")
	}
	if u.shape == number && near {
		manifest.Visit(q.object.Value, func(_ finding.Path, fields map[string]any) {
			switch value := fields[u.key()].(type) {
			case string, int64, float64:
				add(value)
			}
		})
	}
	return values
}

// meaningful returns the values that no message names, and to which Kubernetes or the policy gives a meaning.
func (q *inquiry) meaningful(u *unknown) []string {
	var patterns []string
	p := q.linter.Engine.Policy
	switch {
	case u.key() == "clusterIP":
		return []string{corev1.ClusterIPNone}
	case u.Path == "metadata.namespace":
		for i := range p.Overrides {
			patterns = append(patterns, p.Overrides[i].Namespaces...)
		}
	case u.Path != "metadata.name":
		return nil
	}
	for _, e := range p.Exceptions {
		for _, pick := range e.Objects {
			patterns = append(patterns, pick.Namespace, pick.Name)
		}
	}
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(pattern, "*", "x")
	}
	return patterns
}

func (q *inquiry) settles(tried *unknown, value any, f finding.Finding) bool {
	v := q.judge(with(q.object.Value, q.unknowns, func(u *unknown) any {
		if u == tried {
			return value
		}
		return q.value(u, 0)
	}))
	// A value that cannot be read may keep a rule from running.
	return !slices.ContainsFunc(v.Findings, func(g finding.Finding) bool {
		return g.Rule == f.Rule && g.Field == f.Field || g.Field == tried.Path && (unreadable(g) || g.Rule == check.Unreadable)
	})
}

// canBe reports whether a text fits what is written around the field's placeholders.
func (u *unknown) canBe(text string) bool {
	parts := strings.Split(u.Replace(func(string) string { return "\x00" }), "\x00")
	return u.refused || strings.HasPrefix(text, parts[0]) && strings.HasSuffix(text, parts[len(parts)-1])
}
