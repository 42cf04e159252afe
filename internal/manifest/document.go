package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/placeholder"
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
	// Unchecked is set if the document is about Ray, and was passed over.
	Unchecked *Gap

	// Lenient says that the document is not about to be applied, so that placeholders are unknown values.
	Lenient bool
	// Marked says that it may hold placeholders, and Masked that it parses only when they are taken for text.
	Marked, Masked bool
	// Otherwise is set for a template with conditions. It is the reading in which none of them holds.
	Otherwise *Document

	// derived is set if Text is not the chunk's own, and part if the document lies within another.
	derived *derivation
	part    bool
}

// Fault is why a document cannot be read.
type Fault struct {
	Location
	Message, Fix string
	// Limit marks text that may be well-formed but is past one of raygate's limits.
	Limit bool
}

// templateMark matches the marks of Go templates, Jinja and Terraform where a key or a value should start, and a
// variable that stands for whole lines.
var templateMark = lazyRegexp(`(?m)(^[ \t]*|[:-][ \t]+)(\{\{|\{%|%\{)|^[ \t]*(\$[{(A-Z]|__[A-Z])`)

// lazyRegexp compiles on demand, since most runs meet no broken document.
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
	if len(c.Source.variables) > 0 && c.Source.Form != Program && placeholder.MayHold(c.Raw) {
		d.fill(c.Source.variables)
	}
	switch {
	case c.Source.Form == Program:
		d.readProgram()
	case c.Source.Form == Markdown:
		if !c.Whole() {
			d.Fault = d.fault(&yamldoc.Error{Message: d.excess(), Limit: true})
		}
	case c.Source.patch:
		d.skip(Patch, PatchReason)
	case c.Source.inChart && bytes.Contains(c.Raw, []byte("{{")):
		d.skip(Template, "the template of a Helm chart is checked only with --render, and only if the values switch it on")
	default:
		d.read(c.Source.Found)
	}
	return d
}

// PatchReason says why a Kustomize patch is not checked.
const PatchReason = "a Kustomize patch is checked only through its overlay, with --render"

func (d *Document) read(lenient bool) {
	d.Lenient, d.Marked = lenient, placeholder.MayHold(d.Text.Bytes)
	if d.Fault = d.parse(d.Text); d.Fault == nil {
		return
	}
	d.Objects = nil
	templated := d.Marked && !d.Fault.Limit
	switch {
	case !lenient:
		if mark := placeholder.First(d.Fault.Excerpt.Before + d.Fault.Excerpt.Marked + d.Fault.Excerpt.After); templated && mark != "" {
			d.Fault.Message += "; " + finding.Quote(mark) + " looks like a placeholder"
		} else if !templated || !templateMark().Match(d.Text.Bytes) {
			return
		}
		d.Fault.Fix = "render the template first, as in: helm template CHART | raygate validate --fail-on-unchecked -"
	case templated && (AboutRay(d.Text.Bytes) || d.Mentions("ray.io/", "kueue.x-k8s.io/v1")) && d.parseTemplate():
	case templated && templateMark().Match(d.Text.Bytes), d.Source.Form == TemplateFile && !d.Fault.Limit:
		line := d.Fault.Line
		if d.skip(Template, templateReason(d.Text.Bytes)); d.Unchecked != nil {
			d.Unchecked.Line = line
		}
	case !AboutRay(d.Text.Bytes):
		d.Fault = nil
	}
}

// skip passes over the document, and notes that if it is about Ray.
func (d *Document) skip(kind Skip, reason string) {
	if d.Fault = nil; AboutRay(d.Text.Bytes) {
		d.Skipped, d.Unchecked = kind, d.gap(reason)
	}
}

// parse reads a text whose lines and columns are those of the document's.
func (d *Document) parse(text *Text) *Fault {
	if rest := bytes.TrimSpace(bytes.TrimPrefix(d.Head(), separator)); len(rest) > 0 && rest[0] != '#' {
		line := strings.TrimSpace(string(d.Head()))
		location := Location{Line: d.Line + 1, Column: 1, EndColumn: 1 + len(separator), Excerpt: excerpt((&Text{Bytes: []byte(line)}).secrets().shown, 0, len(separator))}
		if d.part {
			location = d.locate(Span{})
		}
		return &Fault{
			Location: location,
			Message:  fmt.Sprintf("%s is not a document separator, so kubectl refuses the file", finding.Quote(location.Excerpt.Before+location.Excerpt.Marked+location.Excerpt.After)),
			Fix:      "put --- on a line of its own",
		}
	}
	if excess := d.excess(); excess != "" {
		// Only the first line is needed to place the fault.
		d.Text = &Text{Bytes: d.Text.Bytes[:min(len(d.Text.Bytes), excerptBytes)]}
		return d.fault(&yamldoc.Error{Message: excess, Limit: true})
	}
	if err := d.parseRoots(text); err != nil {
		return d.fault(err)
	}
	for _, root := range d.Roots {
		if d.Masked {
			unmask(root)
		}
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
func (d *Document) parseRoots(text *Text) *yamldoc.Error {
	var jsonErr, err *yamldoc.Error
	if looksLikeJSON(text.Bytes) {
		if d.Roots, jsonErr = parseJSON(text); jsonErr == nil || jsonErr.Limit {
			d.JSON = true
			return jsonErr
		}
	}
	if d.Roots, err = parseYAML(text); err != nil && jsonErr != nil {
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
	fault.Message = d.Conceal(fault.Message)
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
