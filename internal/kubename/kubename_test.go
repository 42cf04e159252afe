package kubename

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/validation"
	names "k8s.io/apimachinery/pkg/util/validation"
)

func TestAgreesWithKubernetes(t *testing.T) {
	pieces := []string{"a", "z", "0", "9", "Z", "-", "_", ".", "/", " ", "é", "\n", "\u212a", "ray", strings.Repeat("x", 13), strings.Repeat("y", 62), strings.Repeat("w", 250)}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		s := ""
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		require.Equal(t, len(names.IsDNS1123Label(s)) == 0, DNSLabel(s), "label %q", s)
		require.Equal(t, len(names.IsDNS1123Subdomain(s)) == 0, Subdomain(s), "subdomain %q", s)
		require.Equal(t, len(names.IsQualifiedName(s)) == 0, Qualified(s), "qualified %q", s)
		require.Equal(t, len(names.IsValidLabelValue(s)) == 0, LabelValue(s), "value %q", s)
		require.Equal(t, len(names.IsValidPortName(s)) == 0, Port(s), "port %q", s)
		require.Equal(t, len(names.IsConfigMapKey(s)) == 0, DataKey(s), "data key %q", s)
		require.Equal(t, len(validation.ValidateAnnotations(map[string]string{s: ""}, nil)) == 0, AnnotationKey(s), "annotation %q", s)
	}
}

func BenchmarkQualified(b *testing.B) {
	const name = "kueue.x-k8s.io/queue-name"
	b.Run("kubename", func(b *testing.B) {
		for b.Loop() {
			Qualified(name)
		}
	})
	b.Run("apimachinery", func(b *testing.B) {
		for b.Loop() {
			names.IsQualifiedName(name)
		}
	})
}
