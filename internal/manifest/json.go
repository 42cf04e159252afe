package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
)

// jsonParser builds the nodes that the YAML parser would. That parser refuses some JSON that kubectl takes:
// surrogate pairs, very long keys, and one object after another.
type jsonParser struct {
	text    *Text
	decoder *jsontext.Decoder
	// offset is the last token's, and line and column are its place.
	offset, line, column int
}

func parseJSON(text *Text) ([]*yaml.Node, *yamldoc.Error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text.Bytes), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := jsonParser{text: text, decoder: decoder, line: 1, column: 1}
	var roots []*yaml.Node
	for {
		root, err := p.node()
		switch {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, p.fault(err)
		}
		roots = append(roots, root)
	}
}

func (p *jsonParser) node() (*yaml.Node, error) {
	after := int(p.decoder.InputOffset())
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	p.moveTo(len(p.text.Bytes) - len(bytes.TrimLeft(p.text.Bytes[after:], " \t\r\n,:")))
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line, Column: p.column}
	switch token.Kind() {
	case '{':
		node.Kind, node.Tag = yaml.MappingNode, "!!map"
		return node, p.children(node, '}')
	case '[':
		node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		return node, p.children(node, ']')
	case '"':
		node.Value, node.Tag, node.Style = token.String(), "!!str", yaml.DoubleQuotedStyle
	default:
		node.Value = token.String()
		node.Tag = node.ShortTag()
	}
	return node, nil
}

func (p *jsonParser) children(parent *yaml.Node, end jsontext.Kind) error {
	if p.decoder.StackDepth() > yamldoc.MaxDepth {
		return &yamldoc.Error{Line: p.line, Column: p.column, Limit: true, Message: fmt.Sprintf("nesting is deeper than %d levels", yamldoc.MaxDepth)}
	}
	parent.Style = yaml.FlowStyle
	for p.decoder.PeekKind() != end {
		child, err := p.node()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.decoder.ReadToken()
	return err
}

// moveTo counts lines and columns as the YAML parser does.
func (p *jsonParser) moveTo(offset int) {
	previous := rune(0)
	for _, r := range string(p.text.Bytes[p.offset:offset]) {
		switch {
		case r == '\n' && previous == '\r':
		case r == '\n', r == '\r', r == '\u0085', r == '\u2028', r == '\u2029':
			p.line, p.column = p.line+1, 1
		default:
			p.column++
		}
		previous = r
	}
	p.offset = offset
}

func (p *jsonParser) fault(err error) *yamldoc.Error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return yamldoc.AsError(err)
	}
	p.moveTo(max(p.offset, min(int(syntax.ByteOffset), len(bytes.TrimRight(p.text.Bytes, " \t\r\n")))))
	return &yamldoc.Error{Line: p.line, Column: p.column, Message: syntax.Err.Error()}
}
