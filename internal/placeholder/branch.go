package placeholder

import (
	"bytes"
	"slices"
)

// statement matches a line that holds only a statement or a comment of Jinja, Terraform or a Go template.
var statement = lazyRegexp(`^\s*(?:\{%[-+]?\s*(\w+)[^%]*%\}|%\{~?\s*(\w+)[^}]*\}|` +
	`\{\{-?\s*(if|else|end|range|with|define|/\*|\$\w+\s*:?=)(?:[^\w}][^}]*)?\}\}|(\{#).*#\})\s*$`)

// block is a statement that has not ended yet. An optional one has its first branch in one reading, and its last in the other.
type block struct{ optional, taken bool }

// Branch empties the lines that hold a template's statements, and those of the branches that are not taken. Every
// condition has the given outcome, and a loop runs once. It also reports whether there was a condition, and returns
// nil if the text uses what lies elsewhere.
func Branch(text []byte, outcome bool) (branched []byte, conditional bool) {
	var open []block
	started := false
	for line := range bytes.Lines(text) {
		groups := statement().FindSubmatch(line)
		if groups == nil && !slices.ContainsFunc(open, func(b block) bool { return !b.taken }) {
			content := bytes.TrimSpace(line)
			branched, started = append(branched, line...), started || len(content) > 0 && content[0] != '#'
			continue
		}
		branched = append(branched, '\n')
		if groups == nil {
			continue
		}
		switch word := string(bytes.Join(groups[1:], nil)); word {
		case "include", "extends", "macro", "call", "block", "filter", "define":
			return nil, false
		case "if", "with":
			// A condition around the whole document only says whether there is one.
			open, conditional = append(open, block{started, outcome || !started}), conditional || started
		case "for", "range":
			open = append(open, block{taken: true})
		case "else", "elif":
			if len(open) == 0 {
				return nil, false
			}
			last := &open[len(open)-1]
			last.taken, conditional = last.optional && !outcome && word == "else" && !bytes.Contains(line, []byte("if ")), true
		case "end", "endif", "endfor", "endwith":
			open = open[:max(0, len(open)-1)]
		}
	}
	return branched, conditional
}
