package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// Skip says why a document that is about Ray is not a manifest by itself.
type Skip int

// The reasons to skip a document.
const (
	Template Skip = iota + 1
	Patch
)

// Document is a parsed chunk.
type Document struct {
	*Chunk
	// Text is the chunk without its separator line. The nodes' positions are relative to it.
	Text *Text
	// Roots has one node, or one for each JSON value.
	Roots []*yaml.Node
	JSON  bool
	// Objects has the Kubernetes objects, with the items of Lists in place of the Lists.
	Objects []*Object
	// Fault is set, and Objects empty, if kubectl could not read the document and that is raygate's concern.
	Fault   *Fault
	Skipped Skip
}

// Fault is why a document cannot be read.
type Fault struct {
	Location
	Message, Fix string
	// Limit marks text that may be well-formed but is past one of raygate's limits.
	Limit bool
}

// The expressions are compiled on demand, since most runs meet no broken document.
var (
	rayHeader = lazyRegexp(`apiVersion["']?\s*:?\s*["']?ray\.io\b|(?m:^|[{,]\s*|")kind["']?\s*:\s*["']?Ray(Cluster|Job|Service|CronJob)\b`)
	// placeholder matches the marks of Go templates and Jinja where a key or a value should start.
	placeholder = lazyRegexp(`(?m)(^[ \t]*|[:-][ \t]+)(\{\{|\{%)`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Mentions reports whether the chunk may hold one of the words in a string. It is far cheaper than parsing.
func (c *Chunk) Mentions(words ...string) bool {
	for _, word := range words {
		if bytes.Contains(c.Raw, []byte(word)) {
			return true
		}
	}
	// These escapes can spell a letter.
	return bytes.IndexByte(c.Raw, '\\') >= 0 && letterEscape().Match(c.Raw)
}

var letterEscape = lazyRegexp(`\\(x|u00|U000000)[4-7]`)

// Parse reads the chunk. In a file that was only found, what has nothing to do with Ray is never a Fault.
func (c *Chunk) Parse() *Document {
	d := &Document{Chunk: c, Text: &Text{Bytes: c.body()}}
	skip := Skip(0)
	switch {
	case c.Source.patch:
		skip = Patch
	case c.Source.inChart && bytes.Contains(c.Raw, []byte("{{")):
		skip = Template
	default:
		if d.Fault = d.parse(); d.Fault == nil {
			return d
		}
		d.Objects = nil
		if !d.Fault.Limit && placeholder().Match(c.Raw) {
			skip, d.Fault.Fix = Template, "render the template first, as in: helm template CHART | raygate validate -"
		}
	}
	if !c.Source.Found {
		return d
	}
	aboutRay := rayHeader().Match(c.Raw[:min(len(c.Raw), maxSearchBytes)])
	if aboutRay {
		d.Skipped = skip
	}
	if !aboutRay || skip != 0 {
		d.Fault = nil
	}
	return d
}

func (d *Document) parse() *Fault {
	if rest := bytes.TrimSpace(bytes.TrimPrefix(d.Head(), separator)); len(rest) > 0 && rest[0] != '#' {
		line := strings.TrimSpace(string(d.Head()))
		return &Fault{
			Location: Location{Line: d.Line + 1, Column: 1, EndColumn: 1 + len(separator), Excerpt: excerpt([]byte(line), 0, len(separator))},
			Message:  fmt.Sprintf("%s is not a document separator, so kubectl refuses the file", finding.Quote(line)),
			Fix:      "put --- on a line of its own",
		}
	}
	if excess := d.excess(); excess != "" {
		// Only the first line is needed to place the fault.
		d.Text = &Text{Bytes: d.Text.Bytes[:min(len(d.Text.Bytes), excerptBytes)]}
		return d.fault(&yamldoc.Error{Message: excess, Limit: true})
	}
	if err := d.parseRoots(); err != nil {
		return d.fault(err)
	}
	for _, root := range d.Roots {
		value, duplicates, err := yamldoc.Value(root)
		if err != nil {
			return d.fault(yamldoc.AsError(err))
		}
		if fault := d.collect(&tree{root: root}, "", value, duplicates); fault != nil {
			return fault
		}
	}
	return nil
}

// maxEntries bounds the parser's memory, which is some hundred bytes for an entry that takes two in the text.
const maxEntries = 1_500_000

// excess says how a document is too large to parse, or is empty.
func (d *Document) excess() string {
	if d.cut {
		return fmt.Sprintf("the document is larger than %d MiB", MaxDocumentBytes>>20)
	}
	entries := 0
	if len(d.Raw) > maxEntries {
		for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
			entries += bytes.Count(d.Raw, []byte(mark))
		}
	}
	if entries > maxEntries {
		return "the document has more than 1.5 million lines and entries"
	}
	return ""
}

// parseRoots follows kubectl, which takes what fails as JSON for YAML in flow style.
func (d *Document) parseRoots() *yamldoc.Error {
	var jsonErr, err *yamldoc.Error
	if looksLikeJSON(d.Text.Bytes) {
		if d.Roots, jsonErr = parseJSON(d.Text); jsonErr == nil || jsonErr.Limit {
			d.JSON = true
			return jsonErr
		}
	}
	if d.Roots, err = parseYAML(d.Text); err != nil && jsonErr != nil {
		return jsonErr
	}
	return err
}

func (d *Document) fault(err *yamldoc.Error) *Fault {
	start := d.Text.Offset(err.Line, err.Column)
	span := Span{start, start}
	if err.Column == 0 {
		line := d.Text.LineAt(start)
		span = Span{min(d.Text.skip(line.Start, true), line.End), line.End}
	}
	fault := &Fault{Location: d.locate(span), Limit: err.Limit}
	if err.Limit {
		fault.Message, fault.Fix = err.Message+", so it is not checked", "split or simplify the document"
	} else {
		fault.Message, fault.Fix = err.Message+", so kubectl cannot read the document", syntaxFix(d.Text, d.Text.LineAt(start))
	}
	return fault
}

// HelmSource returns the template that `helm template` names above a document that it rendered, or "".
func (c *Chunk) HelmSource() string {
	line, _, _ := bytes.Cut(c.body(), []byte("\n"))
	if name, ok := bytes.CutPrefix(line, []byte("# Source: ")); ok && bytes.Contains(name, []byte("/templates/")) {
		return string(bytes.TrimSpace(name))
	}
	return ""
}
