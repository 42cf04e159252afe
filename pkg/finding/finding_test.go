package finding

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathSpelling(t *testing.T) {
	assert.Equal(t, Path("spec.groups[2].params.num-cpus"), Path("spec").Child("groups").Index(2).Child("params").Key("num-cpus"))
	assert.Equal(t, Path("labels[ray.io/cluster]"), Path("labels").Key("ray.io/cluster"))
	assert.Equal(t, Path(`labels["a]\nb"]`), Path("labels").Key("a]\nb"))
}

func TestStepsReturnEveryKey(t *testing.T) {
	for _, key := range []string{"a", "0", "-1", "1.5", "", "a.b/c", `a"]["b`, "é", "x\ny", "[0]"} {
		path := Path("").Key(key).Index(3).Key(key)
		assert.Equal(t, []Step{{key, -1}, {"", 3}, {key, -1}}, path.Steps(), path)
	}
}

func TestWithin(t *testing.T) {
	assert.True(t, Path("spec.a[0]").Within("spec.a"))
	assert.True(t, Path("spec.a").Within("spec.a"))
	assert.True(t, Path("spec").Within(""))
	assert.False(t, Path("spec.ab").Within("spec.a"))
}

func TestQuote(t *testing.T) {
	assert.Equal(t, `"a\n\x1b[31m"`, Quote("a\n\x1b[31m"))
	assert.Equal(t, `"x`+strings.Repeat("é", 39)+`…"`, Quote("x"+strings.Repeat("é", 100)))
}
