package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWordMayBeSpeltWithEscapes(t *testing.T) {
	for text, want := range map[string]bool{
		`kind: RayJob`: true, `kind: "\x52ayJob"`: true, `kind: "R\u0061yJob"`: true, `a: "\n\"", kind: "Ra\U00000079Job"`: true,
		`kind: Job`: false, `a: "\"\n\x20\u00e9\U0001F600"`: false, `a: \`: false, `a: \x`: false,
	} {
		assert.Equal(t, want, (&Chunk{Raw: []byte(text)}).Mentions("Ray"), text)
	}
}
