package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDocumentBytes limits one document. The API server takes 3 MiB; the rest is room for a List.
const MaxDocumentBytes = 16 << 20

var (
	separator = []byte("---")
	bom       = []byte("\ufeff")
)

// Chunk is the text of one document, from its separator line if it has one. A source's chunks, joined, are
// its content in UTF-8.
type Chunk struct {
	Source *Source
	Raw    []byte
	// Line and Offset count the lines and bytes that come before the chunk.
	Line, Offset int

	// head is the length of the separator line.
	head int
	// cut says that Raw is only the start of a document that is too large.
	cut bool
}

// Head returns the separator line, which is empty for most first documents.
func (c *Chunk) Head() []byte { return c.Raw[:c.head] }

// WithBody returns a chunk that has another text after its separator line.
func (c *Chunk) WithBody(text []byte) *Chunk {
	changed := *c
	changed.Raw = slices.Concat(c.Raw[:len(c.Raw)-len(c.body())], text)
	return &changed
}

// Whole reports whether Raw is all of the document.
func (c *Chunk) Whole() bool { return !c.cut }

// body leaves out the byte order mark that joining files can leave at the start of a document.
func (c *Chunk) body() []byte { return bytes.TrimPrefix(c.Raw[c.head:], bom) }

// splitter cuts where kubectl does, at each line that starts with ---, and also between JSON objects that
// follow one another. Each document can then be parsed by itself, and a broken one spoils no other.
type splitter struct {
	reader *bufio.Reader
	buffer []byte
}

var splitters = sync.Pool{New: func() any { return &splitter{reader: bufio.NewReaderSize(nil, 32<<10)} }}

// split calls yield with each chunk until it returns false.
func (s *Source) split(yield func(*Chunk) bool) error {
	file, err := s.open()
	if err != nil {
		return err
	}
	defer file.Close()
	sp, _ := splitters.Get().(*splitter)
	defer splitters.Put(sp)
	sp.reader.Reset(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err := sp.run(s, yield); err != nil {
		return fmt.Errorf("reading %s: %w", s.Name, err)
	}
	return nil
}

func (sp *splitter) run(source *Source, yield func(*Chunk) bool) error {
	chunk := &Chunk{Source: source}
	sp.buffer = sp.buffer[:0]
	lines, offset, lineStart := 0, 0, true
	whole := source.Form == Markdown || source.Form == Program
	for {
		// A line that is longer than the reader's buffer comes in pieces.
		piece, err := sp.reader.ReadSlice('\n')
		if lineStart && !whole && len(sp.buffer) > 0 && (bytes.HasPrefix(piece, separator) || sp.startsNextObject(chunk, piece)) {
			if !yield(sp.finish(chunk)) {
				return nil
			}
			chunk = &Chunk{Source: source, Line: lines, Offset: offset}
		}
		if len(sp.buffer) == 0 && !whole && bytes.HasPrefix(piece, separator) || chunk.head > 0 && lines == chunk.Line && !chunk.cut {
			chunk.head += len(piece)
		}
		if !chunk.cut {
			sp.buffer = append(sp.buffer, piece...)
			chunk.cut = len(sp.buffer) > MaxDocumentBytes
		}
		offset += len(piece)
		switch lineStart = err == nil; {
		case lineStart:
			lines++
		case errors.Is(err, io.EOF):
			yield(sp.finish(chunk))
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func (sp *splitter) finish(chunk *Chunk) *Chunk {
	chunk.Raw, sp.buffer = bytes.Clone(sp.buffer), sp.buffer[:0]
	return chunk
}

// startsNextObject relies on JSON allowing `}` and `{` side by side only between whole values.
func (sp *splitter) startsNextObject(chunk *Chunk, line []byte) bool {
	before := sp.buffer[chunk.head:]
	return bytes.HasPrefix(line, []byte("{")) && !chunk.cut &&
		bytes.HasSuffix(bytes.TrimRight(before, " \t\r\n"), []byte("}")) && looksLikeJSON(before)
}

// looksLikeJSON sees only the start of a text, as kubectl does.
func looksLikeJSON(text []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(text[:min(len(text), 1024)]), []byte("{"))
	return ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}
