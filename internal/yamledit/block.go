package yamledit

import (
	"bytes"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
)

// replaceBlock keeps a block scalar a block. It reports false for another node, and for text that no block can hold.
func (e *editor) replaceBlock(node *yaml.Node, text string) bool {
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 || strings.TrimSpace(node.Value) == "" ||
		!printable(strings.NewReplacer("\n", "", "\t", "").Replace(text)) {
		return false
	}
	return e.replaceLines(node, text) || e.replaceFolded(node, text) || e.rewriteBlock(node, text)
}

// replaceLines changes a literal block line by line, and reports whether the new text has the shape for that.
func (e *editor) replaceLines(node *yaml.Node, text string) bool {
	before, after := strings.Split(node.Value, "\n"), strings.Split(text, "\n")
	if node.Style&yaml.LiteralStyle == 0 || len(before) != len(after) {
		return false
	}
	changes, offset := editor{}, 0
	for i, old := range before {
		if line := after[i]; line != old {
			start, ok := e.text.FromEmbedded(node, offset)
			if !ok || old == "" || line == "" || indentOf(old) != indentOf(line) {
				return false
			}
			changes.write(start, start+len(old), line)
		}
		offset += len(old) + 1
	}
	e.splices = append(e.splices, changes.splices...)
	return true
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func blank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

// replaceFolded changes only the characters that differ, so that a folded block keeps its lines. It relies on the
// block's text and its value differing in white space only.
func (e *editor) replaceFolded(node *yaml.Node, text string) bool {
	before, after := strings.Split(node.Value, "\n"), strings.Split(text, "\n")
	if node.Style&yaml.FoldedStyle == 0 || len(before) != len(after) {
		return false
	}
	header := e.text.LineAt(e.text.SpanOf(node).Start)
	changes, at := editor{}, header.End
	for i, old := range before {
		// offsets says where each of the line's characters is written. White space is placed after the last word.
		offsets := make([]int, len(old)+1)
		for j := range len(old) {
			for !blank(old[j]) && at < len(e.text.Bytes) && blank(e.text.Bytes[at]) {
				at++
			}
			if offsets[j] = at; !blank(old[j]) {
				at = min(at+1, len(e.text.Bytes))
			}
		}
		offsets[len(old)] = at
		for _, edit := range udiff.Strings(old, after[i]) {
			changes.write(offsets[edit.Start], offsets[edit.End], edit.New)
		}
	}
	return e.keepIfItReads(node, changes.splices, text)
}

// rewriteBlock writes the text as a literal block, at the indentation of the old one.
func (e *editor) rewriteBlock(node *yaml.Node, text string) bool {
	span := e.text.SpanOf(node)
	header, last := e.text.LineAt(span.Start), e.text.LineAt(span.End)
	body := e.text.Bytes[header.End:last.End]
	first := e.text.LineAt(header.End + len(body) - len(bytes.TrimLeft(body, " \r\n")))
	indent := strings.Repeat(" ", max(0, indentOf(string(e.text.Bytes[first.Start:first.End]))-indentOf(strings.TrimLeft(node.Value, "\n"))))
	var lines strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		if lines.WriteString(e.lineEnd()); line != "" {
			lines.WriteString(indent + line)
		}
	}
	indicators := header.End - len(bytes.TrimLeft(e.text.Bytes[span.Start:header.End], "|>+-123456789"))
	for _, mark := range []string{"|" + string(e.text.Bytes[span.Start+1:indicators]), "|", "|-"} {
		changes := editor{}
		changes.write(span.Start, indicators, mark)
		changes.write(header.End, last.End, lines.String())
		if e.keepIfItReads(node, changes.splices, text) {
			return true
		}
	}
	return false
}

// keepIfItReads adopts the splices if the block, parsed by itself, then holds the text.
func (e *editor) keepIfItReads(node *yaml.Node, splices []Splice, text string) bool {
	span := e.text.SpanOf(node)
	for span.End < len(e.text.Bytes) && blank(e.text.Bytes[span.End]) {
		span.End++
	}
	if span.End < len(e.text.Bytes) {
		span.End = e.text.LineAt(span.End).Start
	}
	inner := make([]Splice, len(splices))
	for i, s := range splices {
		if s.Start < span.Start || s.End > span.End {
			return false
		}
		inner[i] = Splice{manifest.Span{Start: s.Start - span.Start, End: s.End - span.Start}, s.Text}
	}
	// A digit in the header counts from the indentation of the block's key.
	line := e.text.LineAt(span.Start)
	margin := e.text.Bytes[line.Start:span.Start]
	key := strings.Repeat(" ", len(margin)-len(bytes.TrimLeft(margin, " -"))) + "k: "
	// kubectl ends a file's last line, if the file does not.
	doc, err := yamldoc.Parse(key + strings.TrimSuffix(string(Spliced(e.text.Bytes[span.Start:span.End], inner)), "\n") + "\n")
	if err != nil {
		return false
	}
	if fields, _ := doc.Value.(map[string]any); len(fields) != 1 || fields["k"] != any(text) {
		return false
	}
	e.splices = append(e.splices, splices...)
	return true
}
