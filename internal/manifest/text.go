package manifest

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Text finds the bytes behind the nodes that were parsed from it. Each look-up takes logarithmic time, however
// long the lines are. It is not safe for concurrent use.
type Text struct {
	Bytes []byte

	// lines holds the offsets at which an editor starts a line, and breaks those at which YAML does: it also
	// counts U+0085, U+2028 and U+2029.
	lines, breaks []int
	// tails holds the offsets of the bytes that continue a character.
	tails     []int
	scalars   map[*yaml.Node]*Text
	concealed *secrets
}

const lineBreaks = "\r\n\u0085\u2028\u2029"

// Span is a range of bytes in a Text.
type Span struct{ Start, End int }

func (t *Text) index() {
	if t.lines != nil {
		return
	}
	t.lines, t.breaks = []int{0}, []int{0}
	for i, b := range t.Bytes {
		switch {
		case b == '\n', b == '\r' && !bytes.HasPrefix(t.Bytes[i+1:], []byte("\n")):
			t.lines, t.breaks = append(t.lines, i+1), append(t.breaks, i+1)
		case b < utf8.RuneSelf:
		case !utf8.RuneStart(b):
			t.tails = append(t.tails, i)
		default:
			if r, size := utf8.DecodeRune(t.Bytes[i:]); r == '\u0085' || r == '\u2028' || r == '\u2029' {
				t.breaks = append(t.breaks, i+size)
			}
		}
	}
}

// characters counts the characters before an offset.
func (t *Text) characters(offset int) int {
	return offset - sort.SearchInts(t.tails, offset)
}

// Offset returns the offset of a line and column as the YAML parser counts them, from 1.
func (t *Text) Offset(line, column int) int {
	t.index()
	start := t.breaks[min(max(line, 1), len(t.breaks))-1]
	wanted := t.characters(start) + max(column, 1) - 1
	return sort.Search(len(t.Bytes), func(offset int) bool { return t.characters(offset+1) > wanted })
}

// Position returns the line and column that an editor shows for an offset, counted from 1.
func (t *Text) Position(offset int) (line, column int) {
	t.index()
	line = sort.SearchInts(t.lines, offset+1)
	return line, t.characters(offset) - t.characters(t.lines[line-1]) + 1
}

// LineAt returns the line that holds an offset, without its line end.
func (t *Text) LineAt(offset int) Span {
	line, _ := t.Position(offset)
	span := Span{t.lines[line-1], len(t.Bytes)}
	if line < len(t.lines) {
		span.End = t.lines[line]
	}
	span.End = span.Start + len(bytes.TrimRight(t.Bytes[span.Start:span.End], "\r\n"))
	return span
}

// SpanOf returns the bytes of a scalar, without its anchor and tag. For any other node it is empty, at the start.
func (t *Text) SpanOf(node *yaml.Node) Span {
	start := t.Offset(node.Line, node.Column)
	if node.Kind != yaml.ScalarNode {
		return Span{start, start}
	}
	for start < len(t.Bytes) && (t.Bytes[start] == '&' || t.Bytes[start] == '!') {
		// Comments may stand between an anchor or a tag and its value.
		for start = t.skip(t.skip(start, false), true); start < len(t.Bytes) && t.Bytes[start] == '#'; {
			rest := bytes.TrimLeftFunc(t.Bytes[start:], func(r rune) bool { return !strings.ContainsRune(lineBreaks, r) })
			start = t.skip(len(t.Bytes)-len(rest), true)
		}
	}
	switch {
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return Span{start, t.quotedEnd(start, '"')}
	case node.Style&yaml.SingleQuotedStyle != 0:
		return Span{start, t.quotedEnd(start, '\'')}
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return Span{start, t.wordsEnd(max(start, t.LineAt(start).End), node.Value)}
	default:
		return Span{start, t.wordsEnd(start, node.Value)}
	}
}

// skip passes over what YAML takes for white space, or over all else.
func (t *Text) skip(offset int, space bool) int {
	rest := bytes.TrimLeftFunc(t.Bytes[offset:], func(r rune) bool { return strings.ContainsRune(" \t"+lineBreaks, r) == space })
	return len(t.Bytes) - len(rest)
}

func (t *Text) quotedEnd(start int, quote byte) int {
	for i := start + 1; i < len(t.Bytes); i++ {
		switch b := t.Bytes[i]; {
		case quote == '"' && b == '\\', quote == '\'' && bytes.HasPrefix(t.Bytes[i:], []byte("''")):
			i++
		case b == quote:
			return i + 1
		}
	}
	return len(t.Bytes)
}

// wordsEnd relies on scalars without quotes differing from their values in white space only.
func (t *Text) wordsEnd(offset int, value string) int {
	for word := range strings.FieldsSeq(value) {
		i := bytes.Index(t.Bytes[offset:], []byte(word))
		if i < 0 {
			break
		}
		offset += i + len(word)
	}
	return offset
}

// Embedded returns the Text of the YAML that a scalar holds.
func (t *Text) Embedded(scalar *yaml.Node) *Text {
	if t.scalars == nil {
		t.scalars = map[*yaml.Node]*Text{}
	}
	if t.scalars[scalar] == nil {
		t.scalars[scalar] = &Text{Bytes: []byte(scalar.Value)}
	}
	return t.scalars[scalar]
}

// FromEmbedded turns an offset in Embedded(scalar) into one in t. That is possible for a literal block scalar,
// whose lines are the file's less their indentation.
func (t *Text) FromEmbedded(scalar *yaml.Node, offset int) (int, bool) {
	if scalar.Style&yaml.LiteralStyle == 0 {
		return 0, false
	}
	inner := t.Embedded(scalar)
	innerLine, _ := inner.Position(offset)
	header, _ := t.Position(t.Offset(scalar.Line, scalar.Column))
	if header+innerLine > len(t.lines) {
		return 0, false
	}
	from, to := inner.LineAt(offset), t.LineAt(t.lines[header+innerLine-1])
	indent := to.End - to.Start - (from.End - from.Start)
	if indent < 0 || !slices.Equal(t.Bytes[to.Start+indent:to.End], inner.Bytes[from.Start:from.End]) {
		return 0, false
	}
	return min(to.Start+indent+offset-from.Start, to.End), true
}
