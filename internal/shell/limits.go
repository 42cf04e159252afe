package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Text past one of these limits is not judged.
const (
	// MaxLength limits one text.
	MaxLength = 32 << 10
	// maxBudget limits the text that one Budget lets through to the parser.
	maxBudget = 128 << 10
	// bracketCost is what an opening bracket adds to that, since the parser recurses on it.
	bracketCost = 16
	// maxFrames limits the parser's recursion to about a hundred levels. A level can take 4 KiB of stack for
	// one byte of text.
	maxFrames = 2000
	// maxBraces limits the unquoted opening braces of one word, which syntax.SplitBraces reads in quadratic time.
	maxBraces = 16
)

// Budget counts the text that one pass over an object hands to the parser. Its zero value is unspent.
type Budget struct{ spent int }

// Allows reports whether there is room for a text. What there is no room for is not judged.
func (b *Budget) Allows(text string) bool {
	text = text[:min(len(text), MaxLength)]
	b.spent += len(text) + bracketCost*(strings.Count(text, "(")+strings.Count(text, "[")+strings.Count(text, "{"))
	return b.spent <= maxBudget
}

// shallowReader feeds the parser a little at a time, and stops it once its stack is too deep. The parser has no
// limit of its own, and counting brackets would miss the keywords and operators on which it also recurses.
type shallowReader struct{ text *strings.Reader }

var errTooDeep = errors.New("the text nests too deeply")

func (r shallowReader) Read(p []byte) (int, error) {
	const step = 256
	var frame [1]uintptr
	if r.text.Size() > step && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(p[:min(len(p), step)])
}

func hasManyBraces(word *syntax.Word) bool {
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	return count > maxBraces
}
