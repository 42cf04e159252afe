// Package change tells what an update does by comparing JSON, which works also for objects that cannot be decoded.
package change

import (
	"bytes"
	"slices"
	"strconv"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient spares remembering every name of a large object. The API server sends none twice.
var lenient = jsontext.AllowDuplicateNames(true)

// Finalizing reports whether the stored object is being deleted, and whether the update removes its last finalizer.
// The API server then deletes the object, and stores nothing of the update.
func Finalizing(stored, updated []byte) (deleting, last bool) {
	if !bytes.Contains(stored, []byte(`"deletionTimestamp"`)) {
		return false, false
	}
	var before, after struct {
		Metadata struct {
			DeletionTimestamp string         `json:"deletionTimestamp"`
			Finalizers        jsontext.Value `json:"finalizers"`
		} `json:"metadata"`
	}
	if json.Unmarshal(stored, &before, lenient) != nil || json.Unmarshal(updated, &after, lenient) != nil || before.Metadata.DeletionTimestamp == "" {
		return false, false
	}
	return true, !bytes.Contains(after.Metadata.Finalizers, []byte(`"`))
}

// WindsDown reports whether an update does no more than suspend an object, lower its replica counts, and change
// the metadata that no rule reads, such as its finalizers.
func WindsDown(stored, updated []byte) bool {
	var before, after struct {
		Metadata struct {
			Labels      jsontext.Value `json:"labels"`
			Owners      jsontext.Value `json:"ownerReferences"`
			Annotations struct {
				LastApplied jsontext.Value `json:"kubectl.kubernetes.io/last-applied-configuration"`
				Others      jsontext.Value `json:",embed"`
			} `json:"annotations"`
		} `json:"metadata"`
		Spec jsontext.Value `json:"spec"`
	}
	if json.Unmarshal(stored, &before, lenient) != nil || json.Unmarshal(updated, &after, lenient) != nil {
		return false
	}
	was, is := before.Metadata, after.Metadata
	// The deepest replica count is in a RayCronJob's spec.jobTemplate.spec.rayClusterSpec.workerGroupSpecs.
	const depth = 5
	return bytes.Equal(was.Labels, is.Labels) && bytes.Equal(was.Annotations.Others, is.Annotations.Others) &&
		(is.Owners == nil || bytes.Equal(was.Owners, is.Owners)) && shrinks(before.Spec, after.Spec, depth)
}

// level has the fields of any of the mappings on the way from a spec to a worker group.
type level struct {
	Spec             jsontext.Value   `json:"spec"`
	JobTemplate      jsontext.Value   `json:"jobTemplate"`
	RayClusterSpec   jsontext.Value   `json:"rayClusterSpec"`
	RayClusterConfig jsontext.Value   `json:"rayClusterConfig"`
	Groups           []jsontext.Value `json:"workerGroupSpecs"`

	Suspend       bool           `json:"suspend"`
	Replicas      jsontext.Value `json:"replicas"`
	MinReplicas   jsontext.Value `json:"minReplicas"`
	MaxReplicas   jsontext.Value `json:"maxReplicas"`
	ScaleStrategy jsontext.Value `json:"scaleStrategy"`

	Others jsontext.Value `json:",embed"`
}

func shrinks(stored, updated jsontext.Value, depth int) bool {
	if bytes.Equal(stored, updated) {
		return true
	}
	var was, is level
	if depth == 0 || json.Unmarshal(stored, &was, lenient) != nil || json.Unmarshal(updated, &is, lenient) != nil {
		return false
	}
	below := func(stored, updated jsontext.Value) bool { return shrinks(stored, updated, depth-1) }
	return bytes.Equal(was.Others, is.Others) && (is.Suspend || !was.Suspend) &&
		noMore(was.Replicas, is.Replicas) && noMore(was.MinReplicas, is.MinReplicas) && noMore(was.MaxReplicas, is.MaxReplicas) &&
		below(was.Spec, is.Spec) && below(was.JobTemplate, is.JobTemplate) && below(was.RayClusterSpec, is.RayClusterSpec) &&
		below(was.RayClusterConfig, is.RayClusterConfig) && slices.EqualFunc(was.Groups, is.Groups, below)
}

func noMore(stored, updated jsontext.Value) bool {
	was, wasErr := strconv.ParseInt(string(stored), 10, 32)
	is, isErr := strconv.ParseInt(string(updated), 10, 32)
	return bytes.Equal(stored, updated) || wasErr == nil && isErr == nil && is <= was
}
