// Package fix makes the repairs that rules offer, where they are safe.
package fix

import (
	"fmt"
	"slices"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

// Note is a repair that was made, or one that was declined.
type Note struct {
	Line  int
	Rule  string
	Field finding.Path
	// Declined is why the repair was not made, or nil.
	Declined error
}

// String returns the note without its place.
func (n Note) String() string {
	if n.Declined != nil {
		return fmt.Sprintf("did not repair %s: %v [%s]", n.Field, n.Declined, n.Rule)
	}
	return fmt.Sprintf("repaired %s [%s]", n.Field, n.Rule)
}

// repaired is the outcome for one chunk. Its splices count from the chunk's start.
type repaired struct {
	splices []yamledit.Splice
	notes   []Note
}

// Plan returns the repairs to the sources, for each that has a note. It writes nothing.
func Plan(linter *lint.Linter, sources []*manifest.Source) ([]*File, error) {
	var files []*File
	work := func(c *manifest.Chunk) repaired { return repairChunk(linter, c) }
	err := manifest.Each(sources, work, func(c *manifest.Chunk, r repaired) error {
		if len(r.notes) == 0 {
			return nil
		}
		if len(files) == 0 || files[len(files)-1].Source != c.Source {
			files = append(files, &File{Source: c.Source})
		}
		file := files[len(files)-1]
		if file.Notes = append(file.Notes, r.notes...); len(r.splices) > 0 {
			file.changes = append(file.changes, change{c.Offset, c.Raw, r.splices})
		}
		return nil
	})
	return files, err
}

func repairChunk(linter *lint.Linter, c *manifest.Chunk) repaired {
	if !lint.Relevant(c) {
		return repaired{}
	}
	var r repaired
	doc := c.Parse()
	edits := make([][]yamledit.Edit, len(doc.Objects))
	for i, o := range doc.Objects {
		if o.IsRay() {
			var notes []Note
			edits[i], notes = repairObject(linter, o)
			r.notes = append(r.notes, notes...)
		}
	}
	slices.SortStableFunc(r.notes, func(a, b Note) int { return a.Line - b.Line })
	if countMade(r.notes) == 0 {
		return r
	}
	var err error
	if r.splices, err = yamledit.Splices(doc, edits); err != nil {
		decline(r.notes, err)
	}
	return r
}

func countMade(notes []Note) int {
	n := 0
	for _, note := range notes {
		if note.Declined == nil {
			n++
		}
	}
	return n
}

func decline(notes []Note, reason error) {
	for i := range notes {
		if notes[i].Declined == nil {
			notes[i].Declined = reason
		}
	}
}
