package fix

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"raygate.io/raygate/internal/manifest"
)

// File holds the repairs to one source.
type File struct {
	Source  *manifest.Source
	Notes   []Note
	changes []change
}

// change replaces one chunk.
type change struct {
	offset        int
	before, after []byte
}

var (
	errChanged  = errors.New("the file has changed since it was read")
	errEncoding = errors.New("the file is not valid UTF-8 or UTF-16, so other bytes would change too")
)

// Made counts the repairs that were not declined.
func (f *File) Made() int { return countMade(f.Notes) }

// Write replaces the file in one step, keeping its mode and its encoding. A link stays a link.
func (f *File) Write() error {
	before, after, enc, err := f.texts()
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	content, err := enc.NewEncoder().Bytes(after)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source.Name, err)
	}
	path, err := filepath.EvalSymlinks(f.Source.Name)
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return fmt.Errorf("%s is unchanged: %w", f.Source.Name, err)
	}
	return nil
}

// Diff returns the repairs as a unified diff in UTF-8, with the prefixes that `git apply` expects.
func (f *File) Diff() (string, error) {
	before, after, enc, err := f.texts()
	mark := ""
	if enc == unicode.UTF8BOM {
		mark = "\ufeff"
	}
	name := filepath.ToSlash(f.Source.Name)
	return udiff.Unified(diffName("a", name), diffName("b", name), mark+string(before), mark+string(after)), err
}

// diffName quotes a name that could pose as a line of the diff.
func diffName(side, name string) string {
	name = side + "/" + strings.TrimPrefix(name, "/")
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' }) {
		return strconv.Quote(name)
	}
	return name
}

// texts returns the content before and after the repairs. If they cannot be made it declines them all, and
// returns no content.
func (f *File) texts() (before, after []byte, enc encoding.Encoding, err error) {
	if len(f.changes) == 0 {
		return nil, nil, nil, nil
	}
	content, err := f.Source.Content()
	if err != nil {
		return nil, nil, nil, err
	}
	enc = encodingOf(content)
	before, _ = enc.NewDecoder().Bytes(content) // A fault shows in the comparison.
	if again, _ := enc.NewEncoder().Bytes(before); !bytes.Equal(again, content) {
		decline(f.Notes, errEncoding)
		return nil, nil, nil, nil
	}
	done := 0
	for _, c := range f.changes {
		if c.offset > len(before) || !bytes.HasPrefix(before[c.offset:], c.before) {
			decline(f.Notes, errChanged)
			return nil, nil, nil, nil
		}
		after = append(append(after, before[done:c.offset]...), c.after...)
		done = c.offset + len(c.before)
	}
	return before, append(after, before[done:]...), enc, nil
}

// encodingOf returns the encoding in which to write a file back.
func encodingOf(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return unicode.UTF8
}
