package quickyaml

import "go.yaml.in/yaml/v3"

// block reads what starts a line or follows a dash, inside a collection with the given indent.
func (p *parser) block(parent int) *yaml.Node {
	if p.depth++; p.depth > maxDepth {
		return nil
	}
	defer func() { p.depth-- }()
	if p.at('-') {
		return p.sequence()
	}
	if c := p.text[p.pos]; c == '[' || c == '{' || c == '|' {
		return p.inline(parent)
	}
	start := p.pos
	first := p.scalar(false)
	switch {
	case first == nil:
		return nil
	case p.at(':'):
		return p.mapping(first, start)
	case p.endLine():
		return first
	}
	return nil
}

// inline reads a value that follows its key. A more indented line after it is the caller's to refuse.
func (p *parser) inline(parent int) *yaml.Node {
	if p.text[p.pos] == '|' {
		return p.literal(parent)
	}
	if node := p.flow(false); node != nil && p.endLine() {
		return node
	}
	return nil
}

func (p *parser) sequence() *yaml.Node {
	node, mark, indent := p.node(yaml.SequenceNode, "!!seq"), len(p.open), p.pos-p.lineStart
	for {
		if p.pos++; p.atLineEnd() {
			return nil
		}
		item := p.block(indent)
		if item == nil || p.indent > indent {
			return nil
		}
		if p.open = append(p.open, item); p.indent < indent || !p.at('-') {
			return p.finish(node, mark)
		}
	}
}

// mapping goes on from its first key, which began at start.
func (p *parser) mapping(key *yaml.Node, start int) *yaml.Node {
	node, mark, indent := p.node(yaml.MappingNode, "!!map"), len(p.open), start-p.lineStart
	node.Column = key.Column
	for key != nil && p.at(':') && p.pos-start < maxKey {
		p.pos++
		value := p.value(indent)
		if value == nil || p.indent > indent {
			return nil
		}
		if p.open = append(p.open, key, value); p.indent < indent {
			return p.finish(node, mark)
		}
		start = p.pos
		key = p.scalar(false)
	}
	return nil
}

// value reads what follows a key's colon.
func (p *parser) value(indent int) *yaml.Node {
	pos, line, lineStart := p.pos, p.line, p.lineStart
	switch {
	case !p.atLineEnd():
		return p.inline(indent)
	case !p.endLine():
		return nil
	case p.indent > indent, p.indent == indent && p.at('-'):
		return p.block(indent)
	}
	// An empty value is placed just after its colon.
	pos, line, lineStart, p.pos, p.line, p.lineStart = p.pos, p.line, p.lineStart, pos, line, lineStart
	node := p.node(yaml.ScalarNode, "!!null")
	p.pos, p.line, p.lineStart = pos, line, lineStart
	return node
}

// flow reads a scalar or a flow collection that lies on one line.
func (p *parser) flow(nested bool) *yaml.Node {
	switch p.text[p.pos] {
	case '[':
		return p.flowCollection(p.node(yaml.SequenceNode, "!!seq"), ']')
	case '{':
		return p.flowCollection(p.node(yaml.MappingNode, "!!map"), '}')
	}
	return p.scalar(nested)
}

func (p *parser) flowCollection(node *yaml.Node, end byte) *yaml.Node {
	if p.depth++; p.depth > maxDepth {
		return nil
	}
	node.Style = yaml.FlowStyle
	mark := len(p.open)
	p.pos++
	for p.skipSpaces(); p.text[p.pos] != end; p.skipSpaces() {
		if node.Kind == yaml.MappingNode && !p.flowKey() {
			return nil
		}
		item := p.flow(true)
		if item == nil {
			return nil
		}
		p.open = append(p.open, item)
		if p.skipSpaces(); p.text[p.pos] == ',' {
			p.pos++
		} else if p.text[p.pos] != end {
			return nil
		}
	}
	p.pos++
	p.depth--
	return p.finish(node, mark)
}

func (p *parser) flowKey() bool {
	start := p.pos
	key := p.scalar(true)
	if key == nil || !p.at(':') || p.pos-start >= maxKey {
		return false
	}
	p.open = append(p.open, key)
	p.pos++
	p.skipSpaces()
	return true
}
