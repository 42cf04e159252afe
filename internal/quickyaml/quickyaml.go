// Package quickyaml is a fast path in front of the YAML parser, which otherwise takes half the time of checking a
// manifest. It reads the plain style in which most manifests are written, and hands all else to that parser:
// anchors, tags, tabs, folded and multi-line scalars, flow collections of several lines, and every error.
// A fuzz test holds it to the same nodes.
package quickyaml

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 64
	// maxKey is below the 1024 characters that YAML allows a key.
	maxKey = 1000
	// bytesPerNode is about what manifests have, and sizes the allocations.
	bytesPerNode = 12
	maxSlab      = 512
)

// Parse returns what yaml.Unmarshal makes of a text as a yaml.Node, except that comments may be left out.
// Values may share memory with the text.
func Parse(text string) (*yaml.Node, error) {
	if root := parsePlain(text); root != nil {
		return root, nil
	}
	root := &yaml.Node{}
	return root, yaml.Unmarshal([]byte(text), root)
}

// parser's methods return nil or false for what they leave to the full parser.
type parser struct {
	text                 string
	ascii                bool
	pos, line, lineStart int
	// indent is that of the line that nextLine found, and -1 at the end of the text.
	indent, depth int
	// open holds the children of the collections that are being read.
	open []*yaml.Node
	// nodes and lists are slabs, which save most allocations.
	nodes []yaml.Node
	lists []*yaml.Node
}

func parsePlain(text string) *yaml.Node {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	ascii, ok := inspect(text)
	if !ok || !strings.HasSuffix(text, "\n") {
		return nil
	}
	p := parser{text: text, ascii: ascii, line: 1, open: make([]*yaml.Node, 0, 64)}
	if !p.nextLine() || p.indent < 0 {
		return nil
	}
	document := p.node(yaml.DocumentNode, "")
	root := p.block(-1)
	if root == nil || p.indent >= 0 {
		return nil
	}
	document.Content = []*yaml.Node{root}
	return document
}

// inspect reports whether a text is all ASCII, and whether it has only line feeds and characters that YAML gives
// no special meaning. Long lines are left out where finding a column means counting characters.
func inspect(text string) (ascii, ok bool) {
	ascii = true
	for _, r := range text {
		if r >= ' ' && r <= '~' || r == '\n' {
			continue
		}
		if r < '\u00a0' || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= utf8.RuneError && r <= '\uffff' {
			return false, false
		}
		ascii = false
	}
	if !ascii {
		for line := range strings.Lines(text) {
			if len(line) > maxKey {
				return false, false
			}
		}
	}
	return ascii, true
}

// node returns a node that starts at the current position.
func (p *parser) node(kind yaml.Kind, tag string) *yaml.Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]yaml.Node, p.slabSize())
	}
	node := &p.nodes[0]
	p.nodes = p.nodes[1:]
	node.Kind, node.Tag, node.Line, node.Column = kind, tag, p.line, p.pos-p.lineStart+1
	if !p.ascii {
		node.Column = utf8.RuneCountInString(p.text[p.lineStart:p.pos]) + 1
	}
	return node
}

func (p *parser) slabSize() int { return min((len(p.text)-p.pos)/bytesPerNode+4, maxSlab) }

// finish gives a collection the children that were read since open had the length mark.
func (p *parser) finish(node *yaml.Node, mark int) *yaml.Node {
	if n := len(p.open) - mark; n > 0 {
		if len(p.lists) < n {
			p.lists = make([]*yaml.Node, max(n, p.slabSize()))
		}
		node.Content, p.lists = p.lists[:n:n], p.lists[n:]
		copy(node.Content, p.open[mark:])
	}
	p.open = p.open[:mark]
	return node
}

// skipSpaces needs no bounds check, nor does any scan within a line: the text ends in a line feed.
func (p *parser) skipSpaces() {
	for p.text[p.pos] == ' ' {
		p.pos++
	}
}

// passLine moves to the start of the next line.
func (p *parser) passLine() {
	p.pos += strings.IndexByte(p.text[p.pos:], '\n') + 1
	p.line, p.lineStart = p.line+1, p.pos
}

// atLineEnd passes spaces, and reports whether at most a comment is left on the line.
func (p *parser) atLineEnd() bool {
	p.skipSpaces()
	return p.text[p.pos] == '\n' || p.text[p.pos] == '#' && (p.pos == p.lineStart || p.text[p.pos-1] == ' ')
}

// nextLine moves from the start of a line to the next content.
func (p *parser) nextLine() bool {
	for p.pos < len(p.text) {
		if !p.atLineEnd() {
			p.indent = p.pos - p.lineStart
			rest := p.text[p.lineStart:]
			return !strings.HasPrefix(rest, "---") && !strings.HasPrefix(rest, "...")
		}
		p.passLine()
	}
	p.indent = -1
	return true
}

// endLine moves from the end of a value to the next content.
func (p *parser) endLine() bool {
	if !p.atLineEnd() {
		return false
	}
	p.passLine()
	return p.nextLine()
}

// at reports whether an indicator is next, with white space after it.
func (p *parser) at(indicator byte) bool {
	return p.text[p.pos] == indicator && (p.text[p.pos+1] == ' ' || p.text[p.pos+1] == '\n')
}
