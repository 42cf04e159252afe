package fix

import (
	"bytes"
	"errors"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamledit"
)

// File holds the repairs to one source.
type File struct {
	Source  *manifest.Source
	Notes   []Note
	changes []change
}

// change holds the splices of one chunk, and the text for which they were planned.
type change struct {
	offset  int
	before  []byte
	splices []yamledit.Splice
}

var (
	errChanged  = errors.New("the file has changed since it was read")
	errEncoding = errors.New("the file is not valid UTF-8 or UTF-16, so other bytes would change too")
)

// Made counts the repairs that were not declined.
func (f *File) Made() int { return countMade(f.Notes) }

// Write replaces the file in one step, in its own encoding. If it cannot, it declines the repairs with the reason.
func (f *File) Write() {
	if len(f.changes) == 0 {
		return
	}
	content, err := f.repaired()
	if err == nil {
		err = replaceFile(f.Source.Name, content)
	}
	if err != nil {
		decline(f.Notes, err)
	}
}

func (f *File) repaired() ([]byte, error) {
	text, splices, enc, err := f.read()
	if err != nil {
		return nil, err
	}
	return enc.NewEncoder().Bytes(yamledit.Spliced(text, splices))
}

// Diff returns the repairs as a unified diff in UTF-8, with the prefixes that `git apply` expects. If they cannot be
// made, it declines them with the reason.
func (f *File) Diff() string {
	if len(f.changes) == 0 {
		return ""
	}
	text, splices, enc, err := f.read()
	if err != nil {
		decline(f.Notes, err)
		return ""
	}
	if enc == unicode.UTF8BOM {
		const mark = "\ufeff"
		text, splices = append([]byte(mark), text...), appendMoved(nil, splices, len(mark))
	}
	return unified(filepath.ToSlash(f.Source.Name), text, splices)
}

// read returns the content in UTF-8, and the splices to make in it.
func (f *File) read() (text []byte, splices []yamledit.Splice, enc encoding.Encoding, err error) {
	content, err := f.Source.Content()
	if err != nil {
		return nil, nil, nil, err
	}
	enc = encodingOf(content)
	text, _ = enc.NewDecoder().Bytes(content) // A fault shows in the comparison.
	if again, _ := enc.NewEncoder().Bytes(text); !bytes.Equal(again, content) {
		return nil, nil, nil, errEncoding
	}
	for _, c := range f.changes {
		if c.offset > len(text) || !bytes.HasPrefix(text[c.offset:], c.before) {
			return nil, nil, nil, errChanged
		}
		splices = appendMoved(splices, c.splices, c.offset)
	}
	return text, splices, enc, nil
}

func appendMoved(to, splices []yamledit.Splice, by int) []yamledit.Splice {
	for _, s := range splices {
		s.Start, s.End = s.Start+by, s.End+by
		to = append(to, s)
	}
	return to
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
