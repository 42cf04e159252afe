package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Referent is an object that a pod names.
type Referent struct {
	// Unplaced says that its document names no namespace, so that it may be applied to any.
	Unplaced bool
	// Keys holds those of a Secret or a ConfigMap, and is nil if they are not known.
	Keys []string
	// AccessModes holds those of a claim.
	AccessModes []corev1.PersistentVolumeAccessMode
}

// Or returns what holds of an object that is either of two.
func (r *Referent) Or(other *Referent) *Referent {
	either := &Referent{Unplaced: r.Unplaced || other.Unplaced, AccessModes: sets.List(sets.New(r.AccessModes...).Insert(other.AccessModes...))}
	if r.Keys != nil && other.Keys != nil {
		either.Keys = sets.List(sets.New(r.Keys...).Insert(other.Keys...))
	}
	return either
}

// ServiceAccounts are kept as their names.
var ServiceAccounts = newKind(Descriptor{
	Kind: "ServiceAccount", Resource: "serviceaccounts", Versions: []string{"v1"}, Namespaced: true,
	Optional: true, Permission: PodAdmissionPermission, MetadataOnly: true, ByName: true,
}, func(meta *metadata, _ *struct{}) (*Referent, error) {
	return &Referent{Unplaced: meta.Namespace == ""}, nil
})

type claimSpec struct {
	AccessModes []corev1.PersistentVolumeAccessMode `json:"accessModes"`
}

// Claims are PersistentVolumeClaims.
var Claims = newKind(Descriptor{
	Kind: "PersistentVolumeClaim", Resource: "persistentvolumeclaims", Versions: []string{"v1"}, Namespaced: true,
	Optional: true, Permission: VolumesPermission, ByName: true,
}, func(meta *metadata, spec *claimSpec) (*Referent, error) {
	return &Referent{Unplaced: meta.Namespace == "", AccessModes: spec.AccessModes}, nil
})

// Secrets and ConfigMaps are kept as their keys. No value is ever decoded.
var (
	Secrets    = keyedKind(Descriptor{Kind: "Secret", Resource: "secrets", MetadataOnly: true})
	ConfigMaps = keyedKind(Descriptor{Kind: "ConfigMap", Resource: "configmaps"})
)

// skipped takes the place of any value, and is written as an empty string.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(d *jsontext.Decoder) error { return d.SkipValue() }
func (skipped) MarshalJSON() ([]byte, error)                 { return []byte(`""`), nil }

type keyedBody struct {
	Data       map[string]skipped `json:"data"`
	StringData map[string]skipped `json:"stringData"`
	BinaryData map[string]skipped `json:"binaryData"`
}

func keyedKind(d Descriptor) Kind[Referent] {
	d.Versions, d.Namespaced, d.Optional, d.CallerOnly, d.ByName = []string{"v1"}, true, true, true, true
	return newKindOf(d, func(meta *metadata, body *keyedBody, _ []byte) (*Referent, error) {
		// Helm writes one of these for every upgrade, and no pod reads them.
		if strings.HasPrefix(meta.Name, "sh.helm.release.") {
			return nil, nil
		}
		// An object without any key is usually filled in by a controller.
		r := &Referent{Unplaced: meta.Namespace == ""}
		for _, values := range []map[string]skipped{body.Data, body.StringData, body.BinaryData} {
			r.Keys = slices.AppendSeq(r.Keys, maps.Keys(values))
		}
		slices.Sort(r.Keys)
		return r, nil
	})
}
