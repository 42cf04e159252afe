package engine

import (
	jsonpatch "github.com/evanphx/json-patch/v5"
	json "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"raygate.io/raygate/pkg/mutate"
)

// MarshalPatch returns the changes as a JSON Patch.
func MarshalPatch(changes []mutate.Change) ([]byte, error) {
	// Kubernetes' types rely on the old meaning of omitempty.
	return json.Marshal(mutate.Patch(changes), jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true))
}

// Patched returns the object, as JSON, with the changes made.
func Patched(object []byte, changes []mutate.Change) ([]byte, error) {
	data, err := MarshalPatch(changes)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.EscapeHTML = false
	return patch.ApplyWithOptions(object, options)
}
