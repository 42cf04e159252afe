package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindingsPointInsideTheResizeAnnotation(t *testing.T) {
	annotated := func(json string) string {
		text := strings.ReplaceAll(edit(clean, "    headGroupSpec:", "    enableInTreeAutoscaling: true\n    headGroupSpec:"), "2.54.0", "2.56.0")
		text = edit(text, `limits: {cpu: "2", memory: 8Gi}`, `limits: {cpu: "2", memory: 8Gi}`+"\n              requests: {cpu: \"2\", memory: 8Gi}")
		return edit(text, "name: train\n", "name: train\n  annotations:\n    ray.io/ippr: |\n      "+strings.ReplaceAll(json, "\n", "\n      ")+"\n")
	}
	r := newRepo(t, files{
		"a.yaml": annotated("{\"groups\": {\n\t\"cpu\": {\n\"max-cpu\": \"x\",\n\"max-memory\": \"4Gi\",\n\"resize-timeout\": 0,\n\"other\": 1},\n" +
			"\"a: b\": {\"max-cpu\": 1, \"max-memory\": 1,\n\"resize-timeout\": \"1\"}}}"),
		"b.yaml": annotated("{\n\"groups\": {},\n\"é\" 1\n}"),
	})
	assert.Equal(t, []string{
		"a.yaml:9:18 ippr-quantity", "a.yaml:10:21 ippr-below-baseline", "a.yaml:11:25 ippr-timeout", "a.yaml:12:7 ippr-unknown-key",
		"a.yaml:13:7 ippr-unknown-group", "a.yaml:14:25 ippr-schema", "b.yaml:9:11 ippr-json",
	}, r.findings(1, "."))
}
