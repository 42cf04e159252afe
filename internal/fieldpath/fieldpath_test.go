package fieldpath

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"raygate.io/raygate/pkg/finding"
)

func TestField(t *testing.T) {
	assert.EqualValues(t, "spec.template.spec.containers[1].env[0].name", Item("spec.template", "spec.containers", 1).Item("env", 0).Child("name").Field())
}

// BenchmarkPaths names a field that turns out to be sound.
func BenchmarkPaths(b *testing.B) {
	const root finding.Path = "spec.rayClusterSpec.workerGroupSpecs[0].template"
	b.Run("fieldpath", func(b *testing.B) {
		for b.Loop() {
			Item(root, "spec.containers", 0).Item("env", 1).Child("name")
		}
	})
	b.Run("finding.Path", func(b *testing.B) {
		for b.Loop() {
			root.Child("spec.containers").Index(0).Child("env").Index(1).Child("name")
		}
	})
	b.Run("field.Path", func(b *testing.B) {
		for b.Loop() {
			field.NewPath(string(root)).Child("spec.containers").Index(0).Child("env").Index(1).Child("name")
		}
	})
}
