package quickyaml

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// scalar reads a plain or quoted scalar that lies on one line.
func (p *parser) scalar(inFlow bool) *yaml.Node {
	switch c := p.text[p.pos]; c {
	case '"':
		return p.quoted(c, yaml.DoubleQuotedStyle)
	case '\'':
		return p.quoted(c, yaml.SingleQuotedStyle)
	case '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`', '<', '\n':
		return nil
	}
	if p.at('-') {
		return nil
	}
	node, start := p.node(yaml.ScalarNode, "!!str"), p.pos
	for !p.atPlainEnd(inFlow) {
		p.pos++
	}
	node.Value = strings.TrimRight(p.text[start:p.pos], " ")
	// Any other word that starts with a letter is a string.
	if c := node.Value[0] | 0x20; c < 'a' || c > 'z' || len(node.Value) <= len("false") && (c == 't' || c == 'f' || c == 'n') {
		node.Tag = ""
		node.Tag = node.ShortTag()
	}
	return node
}

func (p *parser) atPlainEnd(inFlow bool) bool {
	switch p.text[p.pos] {
	case '\n':
		return true
	case ':':
		return p.at(':')
	case '#':
		return p.text[p.pos-1] == ' '
	case ',', '?', '[', ']', '{', '}':
		return inFlow
	}
	return false
}

var (
	doubleQuoted = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n")
	singleQuoted = strings.NewReplacer(`''`, `'`)
)

func (p *parser) quoted(quote byte, style yaml.Style) *yaml.Node {
	node := p.node(yaml.ScalarNode, "!!str")
	node.Style = style
	var escapes *strings.Replacer
	for end := p.pos + 1; p.text[end] != '\n'; end++ {
		switch c, next := p.text[end], p.text[end+1]; {
		case quote == '\'' && c == quote && next == quote:
			escapes, end = singleQuoted, end+1
		case quote == '"' && c == '\\':
			if next != '"' && next != '\\' && next != 'n' {
				return nil
			}
			escapes, end = doubleQuoted, end+1
		case c == quote:
			if node.Value, p.pos = p.text[p.pos+1:end], end+1; escapes != nil {
				node.Value = escapes.Replace(node.Value)
			}
			return node
		}
	}
	return nil
}

// literal reads a block scalar that starts with | or |-, and whose first line is not empty.
func (p *parser) literal(parent int) *yaml.Node {
	node := p.node(yaml.ScalarNode, "!!str")
	node.Style = yaml.LiteralStyle
	p.pos++
	strip := p.text[p.pos] == '-'
	if strip {
		p.pos++
	}
	if !p.atLineEnd() {
		return nil
	}
	p.passLine()
	rest := strings.TrimLeft(p.text[p.pos:], " ")
	indent := len(p.text) - p.pos - len(rest)
	if indent <= max(parent, 0) || rest[0] == '\n' {
		return nil
	}
	var value strings.Builder
	for line := range strings.Lines(p.text[p.pos:]) {
		spaces := len(line) - len(strings.TrimLeft(line, " "))
		if spaces < indent && line[spaces] != '\n' {
			break
		}
		value.WriteString(line[min(spaces, indent):])
		p.passLine()
	}
	text := value.String()
	if node.Value = strings.TrimRight(text, "\n"); !strip {
		node.Value = text[:len(node.Value)+1]
	}
	if !p.nextLine() {
		return nil
	}
	return node
}
