package rayversion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const digest = "@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// images maps a reference to its Ray and Python versions. A question mark is a guess.
var imageVersions = map[string]string{
	"rayproject/ray:2.46.0":                             "2.46.0",
	"docker.io/rayproject/ray:2.9.0-py310-gpu":          "2.9.0 3.10",
	"rayproject/ray-ml:2.46.0.0e19ea-py39-gpu":          "2.46.0 3.9",
	"rayproject/ray-ml:2.41.0.021345-py39":              "2.41.0 3.9",
	"rayproject/ray-ml:2.49.2.deprecated-py311":         "2.49.2 3.11",
	"rayproject/ray-llm:2.52.0-py311-cu128":             "2.52.0 3.11",
	"rayproject/ray:2.54.0-extra-py312-cpu-aarch64":     "2.54.0 3.12",
	"rayproject/ray:2.46.0" + digest:                    "2.46.0",
	"quay.io/rhoai/ray:2.35.0-py311-cu121-torch24-fa26": "2.35.0 3.11",
	"quay.io/modh/ray:2.35.0-py39-rocm61":               "2.35.0 3.9",
	"anyscale/ray:2.46.0-slim-py312":                    "2.46.0 3.12",
	"localhost:5000/rayproject/ray:2.46.0":              "2.46.0",
	"cache.example.com:443/hub/rayproject/ray:2.46.0":   "2.46.0",
	"registry.example.com:5000/ml/ray:2.46.0-py311":     "2.46.0 3.11",
	"registry.example.com/ml/ray:2.1.0-build7":          "2.1.0?",
	"rayproject/ray:nightly-py311":                      " 3.11",

	"rayproject/ray": "", "rayproject/ray:latest": "", "rayproject/ray" + digest: "", "rayproject/ray:0e19ea": "",
	"rayproject/ray:nightly.250101.0e19ea": "", "localhost:5000/ray": "", "rayproject/ray-llm:0.5.0": "",
	"anyscale/ray-llm:0.5.0": "", "vllm/vllm-openai:v0.5.2": "", "quay.io/kuberay/submitter:v1.5.1": "",
	"pytorch/pytorch:2.4.0-py311": "", "example.com/xray:2.1.0": "", "example.com/ray:1.4.0": "", "example.com/ray/app:2.1.0": "",
	"notrayproject/ray-app:2.46.0": "",
}

func TestImageVersions(t *testing.T) {
	for ref, want := range imageVersions {
		image, err := ParseImage(ref)
		require.NoError(t, err, ref)
		got := ""
		if image.Ray.Known() {
			got = image.Ray.String()
		}
		if image.Guessed {
			got += "?"
		}
		assert.Equal(t, want, strings.TrimRight(got+" "+image.Python, " "), ref)
	}
}

func TestInvalidImages(t *testing.T) {
	for _, ref := range []string{"", "Ray:1", "ray: 1", "${IMAGE}", "https://example.com/ray", "ray@sha256:abc", strings.Repeat("a", 2000)} {
		_, err := ParseImage(ref)
		assert.Error(t, err, ref)
	}
}

func TestFloating(t *testing.T) {
	for ref, want := range map[string]bool{
		"ray": true, "host:5000/ray": true, "ray:latest": true, "ray:latest-gpu": true, "ray:nightly-py311": true,
		"ray:2.46.0": false, "ray:nightly.250101.0e19ea": false, "ray:latest" + digest: false, "ray" + digest: false,
	} {
		image, err := ParseImage(ref)
		require.NoError(t, err)
		assert.Equal(t, want, image.Floating(), ref)
	}
}

func TestComparisons(t *testing.T) {
	assert.True(t, Parse("2.46.0").Differs(Parse("v2.46.1")))
	assert.False(t, Parse("2.46").Differs(Parse("2.46.1")))
	assert.False(t, Parse("nightly").Differs(Parse("2.46.1")))
	assert.True(t, Parse("2.9.0").Before(Since(46)))
	assert.True(t, Parse("2.46.0").AtLeast(Since(46)))
	assert.False(t, Parse("2").Before(Since(46)) || Parse("2").AtLeast(Since(46)))
	assert.False(t, ParseSemantic("2.46.0.0e19ea").Known())
}

func TestConstraint(t *testing.T) {
	for text, want := range map[string][2]bool{"": {true, true}, "2.46.0": {true, false}, ">=2.47.0 <2.60.0": {false, true}} {
		var c Constraint
		require.NoError(t, c.UnmarshalText([]byte(text)))
		assert.Equal(t, want, [2]bool{c.Allows(Parse("2.46.0")), c.Allows(Parse("2.47.1"))}, text)
	}
	assert.Error(t, new(Constraint).UnmarshalText([]byte("newest")))
}

func FuzzParseImage(f *testing.F) {
	for ref := range imageVersions {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		image, err := ParseImage(ref)
		if err != nil || !image.Ray.Known() {
			return
		}
		assert.Equal(t, Parse(image.Tag), image.Ray)
		// The full spelling of a reference tells the same.
		again, err := ParseImage(image.Name + ":" + image.Tag)
		if err == nil {
			again.Pinned = image.Pinned
			assert.Equal(t, image, again)
		}
	})
}
