package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"redis-password: s3 cret # note\nport: 1\n":                "s3 cret",
		"{apiKey: 'it''s', b: c}":                                  "it''s",
		`{"DB_PASSWORD":"a\"b","c":"d"}`:                           `a\"b`,
		"{HF_TOKEN: abc, c: d}":                                    "abc",
		"- name: AWS_SECRET_ACCESS_KEY\r\n  value: abc\r\n":        "abc",
		"- name: \"HF_TOKEN\" # mine\n  value: \"abc\"\n":          "abc",
		"- value: abc\n  name: HF_TOKEN\n":                         "abc",
		`[{"value": "abc", "name": "HF_TOKEN"}]`:                   "abc",
		"- {name: A, value: x}\n- {name: PGPASSWORD, value: 12}":   "12",
		"redisPassword:\n  value: abc\n":                           "abc",
		"sshKey: |\n  one\n  two\nother: x\n":                      "one\n  two",
		"token:\n  abc\nother: x\n":                                "abc",
		"entrypoint: WANDB_API_KEY=abc python a.py --token def &&": "abc|def",
		`args: ["--hf-token", "abc", "--password=def"]`:            "abc|def",
		"args:\n- --api-key\n- abc\n":                              "abc",
		`runtimeEnvYAML: "env_vars: {\"HF_TOKEN\": \"abc\"}"`:      "abc",
		"address: redis://default:abc@redis:6379":                  "abc",
		"url: https://example.com/a.zip?token=abc&b=c":             "abc",

		"- {key: nvidia.com/gpu, operator: Exists}\ntopologyKey: zone\n":              "",
		"secret:\n  secretName: tls\nautomountServiceAccountToken: false\n":           "",
		"- name: A\n  value: x\n- name: HF_TOKEN\n  valueFrom: {secretKeyRef: {}}\n":  "",
		"redis-password: $REDIS_PASSWORD\nmax_tokens: 5\nimage: example.com/token:v1": "",
		"python a.py --use-token --fast":                                              "",
	} {
		var found []string
		for _, span := range Find([]byte(text)) {
			found = append(found, strings.TrimSpace(text[span.Start:span.End]))
		}
		assert.Equal(t, want, strings.Join(found, "|"), text)
	}
}

func TestFindStaysWithinACutText(t *testing.T) {
	const text = "a: {name: 'MY_TOKEN', value: \"x\\\"\"}\n- value: y\n  name: KEY\nsshKey: |\n  z\nb: --token=\\\"w\\\" --password v\n"
	for start := range len(text) {
		for end := start; end <= len(text); end++ {
			for _, span := range Find([]byte(text[start:end])) {
				assert.True(t, span.Start < span.End && span.End <= end-start, text[start:end])
			}
		}
	}
}

func TestConcealLeavesProseAlone(t *testing.T) {
	assert.Equal(t, `run "a --token *** API_KEY=***" again`, Conceal(`run "a --token abc API_KEY=def…" again`))
	const prose = `unknown field "token": the API server refuses --redis-password twice`
	assert.Equal(t, prose, Conceal(prose))
}
