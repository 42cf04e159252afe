package shell

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOperators(t *testing.T) {
	for text, want := range map[string]string{
		"a b": "", "a '&&' b": "", "a \\\n b": "", "a && b | c": "&&", "a; b": ";", "a\nb": "\n", "a > f && b": ">", "a &": "&",
	} {
		assert.Equal(t, want, Split(text).Operator, text)
	}
}

func TestExpansions(t *testing.T) {
	words := Split("$A\"${B}\" $(C) '$D' `e` $(f g) {h,i} {j}").Words
	assert.Equal(t, []Word{
		{Variables: []string{"A", "B"}, Dynamic: true, Quoted: true}, {Variables: []string{"C"}, Dynamic: true}, {Text: "$D", Quoted: true},
		{Runs: true, Dynamic: true}, {Runs: true, Dynamic: true}, {Text: "{h,i}", Braces: true}, {Text: "{j}"},
	}, words)
}

func TestLongTextIsNotJudged(t *testing.T) {
	assert.True(t, Split(strings.Repeat("$(", MaxLength)).Unjudged)
}

// The pieces hold no expansion, redirection or operator, so bash runs nothing but its own printf.
func TestSplitAgreesWithBash(t *testing.T) {
	pieces := []string{"a", "b=1", " ", "'", `"`, `\`, `\"`, `\\`, "{", "}", ":", "#", "(", ")"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := "x"
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += " z"
		args := Split(text)
		out, err := exec.Command("bash", "-c", `printf '%s\0' `+text).Output()
		if args.Unjudged {
			continue
		}
		require.Equal(t, err != nil, args.Fault != "", "%s: %v, %s", text, err, args.Fault)
		var got strings.Builder
		for _, word := range args.Words {
			got.WriteString(word.Text + "\x00")
		}
		assert.Equal(t, string(out), got.String(), text)
	}
}

func TestDeepNestingIsNotJudged(t *testing.T) {
	for open, shut := range map[string]string{"$(a ": ")", "( ": " )", "if ": "; then a; fi", "{ ": "; }"} {
		nested := func(depth int) string { return "a; " + strings.Repeat(open, depth) + "a" + strings.Repeat(shut, depth) }
		assert.Equal(t, ";", Split(nested(40)).Operator, open)
		assert.Equal(t, Arguments{Unjudged: true}, Split(nested(2000)), open)
	}
	assert.Equal(t, "&&", Split(strings.Repeat("a && ", 5000)+"a").Operator, "a long script is not a deep one")
}

func TestAWordOfManyBracesIsNotJudged(t *testing.T) {
	assert.False(t, Split(strings.Repeat("{", maxBraces)).Unjudged)
	assert.True(t, Split(strings.Repeat("{", maxBraces+1)).Unjudged)
	assert.Len(t, Split("'"+strings.Repeat("{", 1000)+"'").Words, 1, "braces in quotes are only text")
}

func TestBracketsSpendTheBudgetFaster(t *testing.T) {
	for text, want := range map[string]int{strings.Repeat("a", 1024): 128, strings.Repeat("(", 1024): 7} {
		allowed := 0
		for budget := (Budget{}); budget.Allows(text); {
			allowed++
		}
		assert.Equal(t, want, allowed)
	}
}
