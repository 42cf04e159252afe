package manifest

import (
	"bytes"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/quickyaml"
	"raygate.io/raygate/internal/yamldoc"
)

// maxSearchBytes bounds the documents in which a syntax error's line is searched for by parsing again.
const maxSearchBytes = 256 << 10

func parseYAML(text *Text) ([]*yaml.Node, *yamldoc.Error) {
	// kubectl ends every line, which shows in a block scalar at the end of a file.
	source := string(text.Bytes)
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	switch root, err := quickyaml.Parse(source); {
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
