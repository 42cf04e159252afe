package manifest

import (
	"bytes"
	"slices"
	"sort"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
)

// maxSearchBytes bounds the documents in which a syntax error's line is searched for by parsing again.
const maxSearchBytes = 256 << 10

func parseYAML(text *Text) ([]*yaml.Node, *yamldoc.Error) {
	if len(text.Bytes) == 0 {
		return nil, nil
	}
	root := &yaml.Node{}
	switch err := yaml.Unmarshal(terminated(text.Bytes), root); {
	case err != nil:
		return nil, placeError(text, err)
	case root.Kind == 0:
		return nil, nil
	default:
		return []*yaml.Node{root}, nil
	}
}

// placeError finds the first line with which the text fails in the same way. The parser's own line is that of
// the enclosing block, often far above the fault, and some of its errors have none.
func placeError(text *Text, err error) *yamldoc.Error {
	fault := yamldoc.AsError(err)
	if bytes.IndexByte(text.Bytes, 0) >= 0 {
		fault.Message = "the text holds NUL bytes, as binary files do, and UTF-16 without a byte order mark"
	}
	if fault.Limit || len(text.Bytes) > maxSearchBytes {
		return fault
	}
	text.index()
	fault.Line = 1 + sort.Search(len(text.breaks)-1, func(i int) bool {
		again := yaml.Unmarshal(text.Bytes[:text.breaks[i+1]], &yaml.Node{})
		return again != nil && again.Error() == err.Error()
	})
	return fault
}

// terminated ends the last line, as kubectl does. That shows in a block scalar at the end of a file.
func terminated(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(slices.Clip(text), '\n')
}

// syntaxFix names the causes that are hard to see, on the faulty line or the one before it.
func syntaxFix(text *Text, line Span) string {
	shown := text.Bytes[line.Start:line.End]
	switch {
	case bytes.Contains(text.Bytes[line.Start:min(text.skip(line.Start, true), line.End)], []byte("\t")):
		return "indent with spaces; YAML allows no tabs there"
	case bytes.Contains(text.Bytes[text.LineAt(max(line.Start-1, 0)).Start:line.End], []byte("\u00a0")):
		return "replace the no-break space (U+00A0) on this line or the one before with a plain space"
	case bytes.HasPrefix(bytes.TrimSpace(shown), []byte("```")):
		return "remove the Markdown fence"
	case bytes.HasPrefix(bytes.TrimSpace(shown), []byte("//")):
		return "remove the comment; JSON has none, and YAML's start with #"
	}
	return "correct the syntax"
}
