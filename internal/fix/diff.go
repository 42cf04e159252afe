package fix

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"raygate.io/raygate/internal/yamledit"
)

// unified builds the diff from the splices. A search of the whole text would give up after some hundred differences,
// and show all between them as changed.
func unified(name string, text []byte, splices []yamledit.Splice) string {
	var lines []udiff.Line
	add := func(kind udiff.OpKind, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, udiff.Line{Kind: kind, Content: line})
		}
	}
	done := 0
	for len(splices) > 0 {
		// A stretch is the whole lines that some splices share.
		start, end, n := done+bytes.LastIndexByte(text[done:splices[0].Start], '\n')+1, lineEnd(text, splices[0].End), 1
		for ; n < len(splices) && (splices[n].Start < end || end == len(text)); n++ {
			if splices[n].End >= end {
				end = lineEnd(text, splices[n].End)
			}
		}
		add(udiff.Equal, string(text[done:start]))
		before, at := string(text[start:end]), 0
		for _, edit := range udiff.Lines(before, string(yamledit.Spliced(text[start:end], appendMoved(nil, splices[:n], -start)))) {
			add(udiff.Equal, before[at:edit.Start])
			add(udiff.Delete, before[edit.Start:edit.End])
			add(udiff.Insert, edit.New)
			at = edit.End
		}
		add(udiff.Equal, before[at:])
		done, splices = end, splices[n:]
	}
	add(udiff.Equal, string(text[done:]))
	return udiff.UnifiedDiff{From: diffName("a", name), To: diffName("b", name), Hunks: hunks(lines)}.String()
}

// lineEnd returns the offset after the line that holds an offset.
func lineEnd(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// hunks keeps the changed lines and their context.
func hunks(lines []udiff.Line) []*udiff.Hunk {
	const context = udiff.DefaultContextLines
	changed := func(line udiff.Line) bool { return line.Kind != udiff.Equal }
	for start := 0; start < len(lines); start++ {
		// Of neighbouring changes, all the old lines come first.
		end := start
		for end < len(lines) && changed(lines[end]) {
			end++
		}
		slices.SortStableFunc(lines[start:end], func(a, b udiff.Line) int { return int(a.Kind - b.Kind) })
		start = end
	}
	var all []*udiff.Hunk
	from, to, open := 1, 1, false
	for i, line := range lines {
		shown := slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], changed)
		if shown && !open {
			all = append(all, &udiff.Hunk{FromLine: from, ToLine: to})
		}
		if open = shown; shown {
			all[len(all)-1].Lines = append(all[len(all)-1].Lines, line)
		}
		if line.Kind != udiff.Insert {
			from++
		}
		if line.Kind != udiff.Delete {
			to++
		}
	}
	return all
}

// diffName quotes a name that could pose as a line of the diff.
func diffName(side, name string) string {
	name = side + "/" + strings.TrimPrefix(name, "/")
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' }) {
		return strconv.Quote(name)
	}
	return name
}
