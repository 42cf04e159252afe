package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSteps(t *testing.T) {
	for script, want := range map[string]string{
		"a 'b c' && d; e":               "a,b c d e",
		"a && b & c":                    "a& b& c",
		"a || b; c | d":                 "a b? c d?",
		"if a; then b; else c; fi; d":   "a? b? c? d",
		"(until a; do b; done; c) &":    "a&* b&* c&",
		"f() { a; }; X=1; Y=2 b # && c": "b",
		"a; (":                          "",
	} {
		var got []string
		for _, c := range Steps(script) {
			var words []string
			for _, word := range c.Words {
				words = append(words, word.Text)
			}
			marks := map[bool]string{true: "&"}[c.Background] + map[bool]string{true: "?"}[c.Guarded] + map[bool]string{true: "*"}[c.Looped]
			got = append(got, strings.Join(words, ",")+marks)
		}
		assert.Equal(t, want, strings.Join(got, " "), script)
	}
}

func TestScriptOf(t *testing.T) {
	for want, argv := range map[string][]string{
		"a; b":               {"/bin/bash", "-lc", "--", "a; b", "name"},
		"a | b":              {"bash", "-eo", "pipefail", "-c", "a | b"},
		"bash run.sh now":    {"bash", "run.sh", "now"},
		`python -c 'a'\''b'`: {"python", "-c", "a'b"},
	} {
		assert.Equal(t, want, ScriptOf(argv))
	}
}
