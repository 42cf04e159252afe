package shell

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLiteralWordsAreThoseOfTheParser(t *testing.T) {
	random, quoted := rand.New(rand.NewPCG(1, 2)), 0
	pieces := []string{"a", "B=1", "-", " ", " ", "'", "'", `"`, `"`, `\`, `\"`, "$", "`", "{a,b}", "#", "!", "~", "*", "&&", "\t", "\r\n", "\x00", "é", "š", "\xff"}
	for range 30_000 {
		text := ""
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		if words, ok := literalWords(text); ok {
			want, got := parseArguments(text), Arguments{Words: words}
			require.Equal(t, want, got, "%q", text)
			if len(words) > 0 && words[0].Quoted {
				quoted++
			}
		}
	}
	assert.Greater(t, quoted, 150)
}

func BenchmarkSplit(b *testing.B) {
	for name, split := range map[string]func(string) Arguments{"literal": Split, "parser": parseArguments} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				split(`bash -c "python prepare.py && python train.py" --note 'a b'`)
			}
		})
	}
}
