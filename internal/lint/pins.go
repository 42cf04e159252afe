package lint

import (
	json "github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/state"
)

// Platform returns what the input is judged for, outside any override.
func (l *Linter) Platform() *platform.Platform {
	return (*state.Store)(l.Engine.Store).Snapshot().Platform(l.Engine.Policy)
}

// mayPin spares parsing the Deployments and CRDs of other programs.
func mayPin(c *manifest.Chunk) bool {
	return c.Mentions("Deployment", "HelmRelease", "Application", "dependencies") && c.Mentions("kuberay", "kueue") ||
		c.Mentions("CustomResourceDefinition") && c.Mentions(platform.RayJobCRD, platform.WorkloadCRD) ||
		c.Mentions(platform.KueueConfigKey)
}

// addPins records what a chunk tells of the platform.
func (s *survey) addPins(c *manifest.Chunk) {
	for _, o := range c.Parse().Objects {
		if text, _, _ := unstructured.NestedString(o.Value, "data", platform.KueueConfigKey); o.Kind == "ConfigMap" && text != "" {
			s.putKueueConfig(text)
		} else if data, err := json.Marshal(o.Value, anyText); err == nil {
			for _, pin := range platform.Pins(data) {
				pin.Source += " in " + c.Source.Name
				s.store.AddPin(pin)
			}
		}
	}
}

// putKueueConfig keeps the greatest of several texts, so that the order of the input does not matter.
func (s *survey) putKueueConfig(text string) {
	_, err := platform.ParseKueueConfig(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && text > s.kueueConfig {
		s.kueueConfig = text
	}
}
