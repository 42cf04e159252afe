package manifest

import (
	"bytes"
	"maps"
	"slices"
	"sort"
	"strings"

	"raygate.io/raygate/pkg/finding"
)

// Embedded returns the documents that lie within this one: the fenced blocks of Markdown, the manifests of Argo
// Workflows, and the components of AppWrappers.
func (d *Document) Embedded() []*Document {
	if d.Source.Form == Markdown && !d.part {
		return d.fenced()
	}
	var docs []*Document
	for _, o := range d.Objects {
		switch group, _, _ := strings.Cut(o.APIVersion, "/"); {
		case group == "argoproj.io":
			docs = append(docs, o.argoManifests()...)
		case o.Kind == "AppWrapper":
			docs = append(docs, o.components()...)
		}
	}
	return docs
}

// inner parses a text that lies within the document. Nobody applies it as it is, so placeholders are unknown values.
func (d *Document) inner(text []byte, outer func(Span) Span) []*Document {
	var docs []*Document
	_ = (&Source{held: text}).split(func(c *Chunk) bool { // Reading from memory cannot fail.
		start := c.Offset + len(c.Raw) - len(c.body())
		c.Source = d.Source
		doc := &Document{Chunk: c, Text: &Text{Bytes: c.body()}, part: true}
		doc.derived = &derivation{d, func(s Span) Span { return outer(Span{start + s.Start, start + s.End}) }}
		doc.read(true)
		docs = append(docs, doc)
		return true
	})
	return docs
}

// Within returns the documents that a field holds as a string. Unless that is a literal block, all their places are the field's.
func (o *Object) Within(field finding.Path) []*Document {
	place, text := o.Find(field), o.Document.Text
	if place.Missing > 0 {
		return nil
	}
	whole := text.SpanOf(pointAt(place))
	return o.Document.inner([]byte(place.Value.Value), func(s Span) Span {
		if start, ok := text.FromEmbedded(place.Value, s.Start); ok {
			return Span{start, start + s.End - s.Start}
		}
		return whole
	})
}

// argoManifests returns what the resource templates of a workflow create, wherever in the object they are.
func (o *Object) argoManifests() []*Document {
	var docs []*Document
	Visit(o.Value, func(path finding.Path, fields map[string]any) {
		action, _ := fields["action"].(string)
		if _, ok := fields["manifest"].(string); !ok || action == "get" || action == "delete" {
			return
		}
		for _, doc := range o.Within(path.Child("manifest")) {
			if action == "patch" && AboutRay(doc.Raw) {
				doc.Objects, doc.Fault, doc.Unchecked = nil, nil, doc.gap("the workflow patches a Ray object, and a patch is not a whole object")
			}
			for _, inner := range doc.Objects {
				inner.inherit(o)
			}
			docs = append(docs, doc)
		}
	})
	return docs
}

// components returns an AppWrapper's objects as its controller creates them.
func (o *Object) components() []*Document {
	doc := *o.Document
	doc.Objects, doc.part = nil, true
	metadata, _ := o.Value["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	Visit(o.Value, func(path finding.Path, fields map[string]any) {
		inner := doc.object(o.tree, o.path.Child(string(path)), maps.Clone(fields))
		if !inner.IsRay() && !inner.InWrongGroup() || inner.Kind == "" || fields["spec"] == nil {
			return
		}
		for _, d := range o.Duplicates {
			if rest, ok := strings.CutPrefix(string(d.Field), string(path)+"."); ok {
				d.Field = finding.Path(rest)
				inner.Duplicates = append(inner.Duplicates, d)
			}
		}
		if own := inner.inherit(o); own != nil && name != "" {
			const uid = "00000000-0000-0000-0000-000000000000"
			own["uid"] = uid
			own["ownerReferences"] = []any{map[string]any{"apiVersion": o.APIVersion, "kind": o.Kind, "name": name, "uid": uid, "controller": true}}
		}
		doc.Objects = append(doc.Objects, inner)
	})
	return []*Document{&doc}
}

// inherit gives the object its parent's namespace, unless it names one, and returns its metadata.
func (o *Object) inherit(parent *Object) map[string]any {
	own, _ := o.Value["metadata"].(map[string]any)
	if own == nil {
		return nil
	}
	own = maps.Clone(own)
	if outer, _ := parent.Value["metadata"].(map[string]any); own["namespace"] == nil && outer["namespace"] != nil {
		own["namespace"] = outer["namespace"]
	}
	o.Value["metadata"] = own
	return own
}

// Visit calls visit with each mapping below an object, in the order of the keys.
func Visit(object map[string]any, visit func(path finding.Path, fields map[string]any)) {
	var walk func(path finding.Path, value any)
	walk = func(path finding.Path, value any) {
		switch v := value.(type) {
		case map[string]any:
			if path != "" {
				visit(path, v)
			}
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(path.Key(key), v[key])
			}
		case []any:
			for i, item := range v {
				walk(path.Index(i), item)
			}
		}
	}
	walk("", object)
}

var (
	// A fence may stand in a quotation, a list or an admonition, whose marks then start each of its lines.
	fence = lazyRegexp("^([ \\t>]*(?:(?:[-*+]|\\d+[.)]) +)?)(`{3,}|~{3,})[ \\t{.]*([\\w-]*)[^`]*$")
	// ellipsis matches a line that stands for what an example leaves out.
	ellipsis = lazyRegexp(`(?m)^[ \t]*(?:- |# ?)?[(\[]?(?:\.\.\.|…)[)\]]?[ \t\r]*$|: (?:\.\.\.|…|[{\[]\.\.\.[}\]])[ \t\r]*$`)
)

// fenced returns the documents in the blocks of a Markdown file that are about Ray.
func (d *Document) fenced() []*Document {
	var (
		docs    []*Document
		opening [][]byte
		text    []byte
		// starts has the offset of each line in text, and shifts how much further on it is in the file.
		starts, shifts []int
	)
	closeBlock := func() {
		starts, shifts := starts, shifts
		outer := func(s Span) Span {
			shift := shifts[max(0, sort.SearchInts(starts, s.Start+1)-1)]
			return Span{s.Start + shift, s.End + shift}
		}
		if AboutRay(text) {
			docs = append(docs, d.block(text, strings.ToLower(string(opening[3])), outer)...)
		}
	}
	offset := 0
	for line := range bytes.Lines(d.Text.Bytes) {
		switch mark := fence().FindSubmatch(line); {
		case opening == nil:
			opening, text, starts, shifts = mark, nil, nil, nil
		case mark != nil && bytes.HasPrefix(mark[2], opening[2]) && len(mark[3]) == 0 && len(mark[1]) < len(opening[1])+4:
			closeBlock()
			opening = nil
		default:
			margin := min(len(opening[1]), len(line)-len(bytes.TrimLeft(line, " \t>")))
			starts, shifts = append(starts, len(text)), append(shifts, offset+margin-len(text))
			text = append(text, line[margin:]...)
		}
		offset += len(line)
	}
	if opening != nil {
		closeBlock()
	}
	return docs
}

func (d *Document) block(text []byte, language string, outer func(Span) Span) []*Document {
	docs := d.inner(text, outer)
	for _, doc := range docs {
		reason := ""
		switch body := bytes.TrimSuffix(bytes.TrimSpace(doc.Raw), []byte("\n...")); {
		case !AboutRay(body):
		case !slices.Contains([]string{"yaml", "yml", "json"}, language) && (language != "" || len(doc.Objects) == 0):
			reason = "the block holds a Ray object, but is not marked as YAML"
		case ellipsis().Match(body):
			reason = "the block leaves part of a Ray object out"
		}
		if reason != "" {
			doc.Objects, doc.Fault, doc.Skipped, doc.Unchecked = nil, nil, 0, doc.gap(reason)
		}
	}
	return docs
}
