package imagelock

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The sample stands for the locks in users' repositories, and never changes.
func TestVersion1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.lock")
	require.NoError(t, err)
	lock, err := Parse(data)
	require.NoError(t, err)
	assert.True(t, lock.Find("trainer").Missing)
	assert.Nil(t, lock.Find("registry.example.com/ml/trainer:v12@sha256:"+strings.Repeat("a", 64)), "a digest outranks its tag")
	image := lock.Find("registry.example.com/ml/trainer:v12")
	assert.Equal(t, "2.52.1", image.Files.Ray)
	for name, lacks := range map[string]bool{"wget": true, "fastapi": true, "bash": false, "podman": false} {
		assert.Equal(t, lacks, image.Lacks(name), name)
	}
	written, err := lock.Marshal()
	require.NoError(t, err)
	assert.Equal(t, string(data), string(written))
	for cut := range len(data) - 1 {
		_, err := Parse(data[:cut])
		require.Error(t, err, "the first %d bytes pass for a lock", cut)
	}
}

func TestBadLocksAreRefused(t *testing.T) {
	for images, want := range map[string]string{
		`"ray:1": {"digest": "sha256:00"}`:                                         "in full",
		`"a.io/b:1": null`:                                                         "no valid digest",
		`"a.io/b:1": {"digest": "sha256:\u001b[2J"}`:                               "no valid digest",
		`"a.io/b:1": {"missing": true, "files": {}}`:                               "no valid digest",
		`"a.io/b:1": {"missing": true}, "a.io/b:1": 1`:                             "duplicate",
		`"a.io/b@sha256:` + strings.Repeat("a", 64) + `": {"digest": "sha256:00"}`: "another digest",
	} {
		_, err := Parse([]byte(`{"version": 1, "images": {` + images + `}}`))
		assert.ErrorContains(t, err, want, images)
	}
}
