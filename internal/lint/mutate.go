package lint

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"

	json "github.com/go-json-experiment/json"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/workload"
)

// mutated is what one chunk adds to the output of Mutate.
type mutated struct {
	text    []byte
	notes   []string
	objects int
	failed  bool
}

// Mutate writes the input with the mutations made, or as JSON only its Ray objects, one a line. It tells each
// change and each fault to notes, and reports whether all the input could be handled.
func (l *Linter) Mutate(sources []*manifest.Source, asJSON bool, w, notes io.Writer) (bool, error) {
	out, told := bufio.NewWriter(w), bufio.NewWriter(notes)
	ok, objects, started, midLine := true, 0, false, false
	work := func(c *manifest.Chunk) mutated { return l.mutateChunk(c, asJSON) }
	err := manifest.Each(sources, work, func(c *manifest.Chunk, m mutated) error {
		ok, objects = ok && !m.failed, objects+m.objects
		for _, note := range m.notes {
			fmt.Fprintln(told, report.Printable(note))
		}
		if len(m.text) == 0 {
			return nil
		}
		if midLine {
			fmt.Fprintln(out)
		}
		if started && !asJSON && len(c.Head()) == 0 {
			fmt.Fprintln(out, "---")
		}
		started, midLine = true, !bytes.HasSuffix(m.text, []byte("\n"))
		_, err := out.Write(m.text)
		return err
	})
	if err == nil && objects == 0 {
		fmt.Fprintln(told, "No Ray object found")
	}
	return ok, cmp.Or(err, out.Flush(), told.Flush())
}

func (l *Linter) mutateChunk(c *manifest.Chunk, asJSON bool) mutated {
	var m mutated
	doc := c.Parse()
	if fault := doc.Fault; fault != nil {
		m.fail(c, fault.Line, fault.Message)
	}
	if doc.Skipped != 0 || doc.Masked || c.Source.Form != manifest.Manifest {
		if !manifest.AboutRay(c.Raw) {
			return m
		}
		m.notes = append(m.notes, fmt.Sprintf("%s:%d: left out, as a template or a patch", c.Source.Name, c.Line+1))
		return m
	}
	edits := make([][]yamledit.Edit, len(doc.Objects))
	for i, o := range doc.Objects {
		if o.IsRay() {
			m.objects++
			edits[i] = l.mutations(o, &m)
		}
		if asJSON && o.IsRay() {
			line, _ := json.Marshal(yamledit.With(o.Value, edits[i]), anyText, json.Deterministic(true)) // As in mutations.
			m.text = append(append(m.text, line...), '\n')
		}
	}
	// Of what is found in a folder, only manifests belong in a stream for kubectl.
	isManifest := slices.ContainsFunc(doc.Objects, func(o *manifest.Object) bool { return o.APIVersion != "" && o.Kind != "" })
	if asJSON || !c.Whole() || c.Source.Found && !isManifest && doc.Fault == nil {
		return m
	}
	m.text = c.Raw
	if slices.ContainsFunc(edits, func(e []yamledit.Edit) bool { return len(e) > 0 }) {
		m.edit(doc, edits)
	}
	return m
}

func (m *mutated) edit(doc *manifest.Document, edits [][]yamledit.Edit) {
	changed, err := yamledit.Apply(doc, edits)
	if err != nil {
		if plain := yamledit.Expand(doc); sameObjects(doc, plain) {
			changed, err = yamledit.Apply(plain, edits)
		}
	}
	if err != nil {
		m.notes = nil
		m.fail(doc.Chunk, doc.Objects[0].Locate("", false).Line, fmt.Sprintf("the document is printed unchanged: %v; use --format json", err))
		return
	}
	m.text = changed.Raw
}

func sameObjects(a, b *manifest.Document) bool {
	return slices.EqualFunc(a.Objects, b.Objects, func(x, y *manifest.Object) bool { return reflect.DeepEqual(x.Value, y.Value) })
}

func (m *mutated) fail(c *manifest.Chunk, line int, message string) {
	m.failed, m.notes = true, append(m.notes, fmt.Sprintf("%s:%d: error: %s", c.Source.Name, line, message))
}

// mutations works on the object as it is written, so that the output gains no CRD defaults and loses no fields.
func (l *Linter) mutations(o *manifest.Object, m *mutated) []yamledit.Edit {
	tell := func(message string) {
		m.notes = append(m.notes, fmt.Sprintf("%s:%d: %s: %s", o.Document.Source.Name, o.Locate("", false).Line, writtenSubject(o).Object(), message))
	}
	written, _ := json.Marshal(o.Value, anyText) // yamldoc yields only what JSON can hold.
	request := l.request(o, written)
	changes := l.Engine.Mutate(request)
	if len(changes) == 0 {
		if _, err := workload.Decode(o.APIVersion, o.Kind, request.Object); err != nil {
			tell(fmt.Sprintf("left as it is (%v); `raygate validate` says more", err))
		}
		return nil
	}
	// The way through JSON turns Kubernetes' types into plain values. None of them is a number.
	var operations []mutate.Operation
	patch, err := engine.MarshalPatch(changes)
	if err == nil {
		err = json.Unmarshal(patch, &operations)
	}
	if err != nil {
		m.fail(o.Document.Chunk, o.Locate("", false).Line, fmt.Sprintf("the mutations cannot be written: %v", err))
		return nil
	}
	edits := make([]yamledit.Edit, len(changes))
	for i, change := range changes {
		edits[i] = yamledit.Edit{Field: change.Field, Value: operations[i].Value}
		tell(change.Message)
	}
	return edits
}
