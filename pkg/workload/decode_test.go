package workload

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTimesAreReadAsKubernetesReadsThem(t *testing.T) {
	for _, value := range []string{
		`"2030-01-01T00:00:00Z"`, `"2030-01-01T02:00:00.5+02:00"`, `"2030-01-01T00:00:00\u005a"`, `null`, `""`, `"2030-01-01"`, `1`, `{}`, `[]`,
	} {
		metadata := `{"creationTimestamp":` + value + `,"deletionTimestamp":` + value + `}`
		var want metav1.ObjectMeta
		refusal := json.Unmarshal([]byte(metadata), &want)
		w, err := Decode("ray.io/v1", RayCluster, []byte(`{"metadata":`+metadata+`}`))
		if refusal != nil {
			require.ErrorContains(t, err, "metadata.creationTimestamp", value)
			continue
		}
		require.NoError(t, err, value)
		assert.Equal(t, want, *w.Meta, value)
	}
}

func BenchmarkDecodeMetadata(b *testing.B) {
	data := []byte(`{"metadata":{"name":"a","creationTimestamp":"2030-01-01T00:00:00Z","managedFields":[{"manager":"kubectl","time":"2030-01-01T00:00:00Z"}]}}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Decode("ray.io/v1", RayCluster, data); err != nil {
			b.Fatal(err)
		}
	}
}
