package yamledit

import (
	"bytes"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// add puts a new key near the top of a mapping. Unlike the end, that needs no knowledge of where the last value
// stops, and cannot change a block scalar's trailing line ends.
func (e *editor) add(mapping *yaml.Node, key string, value any) {
	if mapping.Style&yaml.FlowStyle != 0 {
		e.addToFlow(mapping, flow(key)+": "+flow(value))
		return
	}
	indent := strings.Repeat(" ", mapping.Content[0].Column-1)
	lines := strings.ReplaceAll(block(key, value), "\n", e.lineEnd()+indent)
	// The first key of a list item shares its line with the dash, and usually names the item.
	for i := 0; i < min(len(mapping.Content), 4); i += 2 {
		if offset := e.offset(mapping.Content[i]); e.startsLine(offset) {
			offset = e.aboveComments(offset, indent)
			e.write(offset, offset, lines)
			return
		}
	}
	offset := e.offset(mapping.Content[0])
	e.write(offset, offset, lines)
}

func (e *editor) addToFlow(mapping *yaml.Node, entry string) {
	if len(mapping.Content) == 0 {
		inside := e.offset(mapping) + 1
		e.write(inside, inside, entry)
		return
	}
	offset, gap := e.offset(mapping.Content[0]), " "
	if e.startsLine(offset) {
		gap = e.lineEnd() + string(e.text.Bytes[e.text.LineAt(offset).Start:offset])
	}
	e.write(offset, offset, entry+","+gap)
}

func (e *editor) offset(node *yaml.Node) int { return e.text.Offset(node.Line, node.Column) }

func (e *editor) startsLine(offset int) bool {
	return len(bytes.TrimLeft(e.text.Bytes[e.text.LineAt(offset).Start:offset], " \t")) == 0
}

// aboveComments moves from a key up to the first of the comments on it, so that they stay together.
func (e *editor) aboveComments(offset int, indent string) int {
	for line := e.text.LineAt(offset); line.Start > 0; {
		line = e.text.LineAt(line.Start - 1)
		if !bytes.HasPrefix(e.text.Bytes[line.Start:line.End], []byte(indent+"#")) {
			break
		}
		offset = line.Start + len(indent)
	}
	return offset
}

// lineEnd returns the text's first line end.
func (e *editor) lineEnd() string {
	switch rest := e.text.Bytes[e.text.LineAt(0).End:]; {
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return "\r\n"
	case bytes.HasPrefix(rest, []byte("\r")):
		return "\r"
	}
	return "\n"
}

// flow writes a value as JSON, which YAML reads too.
func flow(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true),
		jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true)) // An Edit holds only what JSON can.
	return string(data)
}

// block writes one entry of a block mapping, ending with a line end.
func block(key string, value any) string {
	return string(encode(map[string]any{key: value}))
}

// encode returns nothing if it fails, which the check of the result then finds.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if encoder.Encode(value) != nil || encoder.Close() != nil {
		return nil
	}
	return out.Bytes()
}
