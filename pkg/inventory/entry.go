package inventory

import (
	"cmp"
	"fmt"
	"strings"

	json "github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Kind is a kind of object that a Store holds.
type Kind string

// The kinds that a Store holds.
const (
	LocalQueue     Kind = "LocalQueue"
	ClusterQueue   Kind = "ClusterQueue"
	Cohort         Kind = "Cohort"
	ResourceFlavor Kind = "ResourceFlavor"
	Namespace      Kind = "Namespace"
	RayCluster     Kind = "RayCluster"
)

// KindOf reports whether a Store holds objects of this type, in any version.
func KindOf(apiVersion, kind string) (Kind, bool) {
	switch k := Kind(kind); k {
	case LocalQueue, ClusterQueue, Cohort, ResourceFlavor:
		return k, strings.HasPrefix(apiVersion, kueue.APIGroup+"/")
	case RayCluster:
		return k, strings.HasPrefix(apiVersion, workload.APIGroup+"/")
	case Namespace:
		return k, apiVersion == "v1"
	}
	return "", false
}

// Entry is an object cut down to the fields that rules read.
type Entry struct {
	Kind Kind
	// Namespace is empty for the kinds that have none.
	Namespace, Name string
	value           any
}

// Head is what a job that selects a RayCluster needs to know of it.
type Head struct {
	Image       string
	PullSecrets []corev1.LocalObjectReference
}

// document has the fields of every kind, in both of Kueue's API versions.
type document struct {
	Metadata struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]any    `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		ClusterQueue      string                   `json:"clusterQueue"`
		StopPolicy        kueueapi.StopPolicy      `json:"stopPolicy"`
		Cohort            string                   `json:"cohort"`
		CohortName        string                   `json:"cohortName"`
		ParentName        string                   `json:"parentName"`
		NamespaceSelector *metav1.LabelSelector    `json:"namespaceSelector"`
		ResourceGroups    []kueueapi.ResourceGroup `json:"resourceGroups"`
		HeadGroupSpec     struct {
			Template struct {
				Spec struct {
					Containers []struct {
						Image string `json:"image"`
					} `json:"containers"`
					ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
				} `json:"spec"`
			} `json:"template"`
		} `json:"headGroupSpec"`
	} `json:"spec"`
}

// Parse cuts down an object given as JSON. One that names no namespace is taken to be in "default".
func Parse(kind Kind, data []byte) (Entry, error) {
	var doc document
	if err := json.Unmarshal(data, &doc, quantity.JSON); err != nil {
		return Entry{}, fmt.Errorf("reading a %s: %w", kind, err)
	}
	meta, spec := &doc.Metadata, &doc.Spec
	entry := Entry{Kind: kind, Name: meta.Name}
	if kind == LocalQueue || kind == RayCluster {
		entry.Namespace = cmp.Or(meta.Namespace, metav1.NamespaceDefault)
	}
	stopped := spec.StopPolicy != "" && spec.StopPolicy != kueueapi.None
	quotas := kueue.Quotas{Cohort: cmp.Or(spec.CohortName, spec.Cohort, spec.ParentName), Groups: spec.ResourceGroups}
	switch kind {
	case LocalQueue:
		annotation, _ := meta.Annotations[kueue.DefaultQueueAnnotation].(string)
		entry.value = &kueue.LocalQueue{ClusterQueue: spec.ClusterQueue, Stopped: stopped, Default: strings.EqualFold(annotation, "true")}
	case ClusterQueue:
		selector, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector)
		if err != nil {
			return Entry{}, fmt.Errorf("reading the namespaceSelector of ClusterQueue %q: %w", meta.Name, err)
		}
		entry.value = &kueue.ClusterQueue{Quotas: quotas, Stopped: stopped, Namespaces: selector}
	case Cohort:
		// A Cohort's lending limits hold towards its parent only: its own queues may borrow all that it has.
		for _, group := range quotas.Groups {
			for _, flavor := range group.Flavors {
				for i := range flavor.Resources {
					flavor.Resources[i].LendingLimit = nil
				}
			}
		}
		entry.value = new(quotas)
	case ResourceFlavor:
		entry.value = &struct{}{}
	case Namespace:
		entry.value = new(labels.Merge(meta.Labels, labels.Set{corev1.LabelMetadataName: meta.Name}))
	case RayCluster:
		pod := spec.HeadGroupSpec.Template.Spec
		head := &Head{PullSecrets: pod.ImagePullSecrets}
		if len(pod.Containers) > 0 {
			head.Image = pod.Containers[0].Image
		}
		entry.value = head
	}
	return entry, nil
}
