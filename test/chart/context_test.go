package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"raygate.io/raygate/internal/state"
)

func TestEachGroupOfPermissionsCanBeTurnedOff(t *testing.T) {
	for _, group := range state.Permissions {
		manifests := render(t, "context: {"+group+": false}")
		assert.Contains(t, manifests, "--without="+group)
		for _, d := range state.Descriptors {
			if d.Permission != "" {
				assert.Equal(t, d.Permission != group, strings.Contains(manifests, "resources: ["+d.Resource+"]"), "%s without %s", d.Resource, group)
			}
		}
	}
}

func TestTheWebhookMayReadNoSecretOrConfigMapOfAUser(t *testing.T) {
	assert.NotRegexp(t, `resources: \[(secrets|configmaps)\]\s+verbs`, render(t, ""))
}
