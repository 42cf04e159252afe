package yamledit

import (
	"bytes"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
)

// replace writes over a scalar or an empty mapping.
func (e *editor) replace(node *yaml.Node, value any, inFlow bool) {
	text, isString := value.(string)
	if isString && e.replaceBlock(node, text) {
		return
	}
	written := flow(value)
	if isString && !e.json {
		written = scalar(node, text, inFlow)
	}
	span := e.text.SpanOf(node)
	switch {
	case node.Kind == yaml.MappingNode:
		e.write(span.Start, span.Start+bytes.IndexByte(e.text.Bytes[span.Start:], '}')+1, written)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		// The header's line may end in a comment, which stays.
		lineEnd := e.text.LineAt(span.Start).End
		e.write(span.Start, lineEnd-len(bytes.TrimLeft(e.text.Bytes[span.Start:lineEnd], "|>+-123456789")), written)
		e.write(lineEnd, e.text.LineAt(span.End).End, "")
	case span.Start == span.End && bytes.HasSuffix(e.text.Bytes[:span.Start], []byte(":")):
		e.write(span.Start, span.End, " "+written)
	default:
		e.write(span.Start, span.End, written)
	}
}

// scalar writes a string on one line, in the old node's style where that can hold it. A plain scalar that is
// set to its own text gets quotes.
func scalar(old *yaml.Node, text string, inFlow bool) string {
	switch {
	case old.Style&yaml.DoubleQuotedStyle != 0 || !printable(text):
		return strconv.Quote(text)
	case old.Style&yaml.SingleQuotedStyle == 0 && text != old.Value && staysPlain(text, inFlow):
		return text
	case old.Style&yaml.SingleQuotedStyle == 0 && !strings.ContainsAny(text, `"\`):
		return strconv.Quote(text)
	default:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
}

func staysPlain(text string, inFlow bool) bool {
	list := "- " + text
	if inFlow {
		list = "[" + text + "]"
	}
	doc, err := yamldoc.Parse(list)
	if err != nil {
		return false
	}
	items, _ := doc.Value.([]any)
	return len(items) == 1 && items[0] == any(text)
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
