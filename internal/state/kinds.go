package state

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Descriptors lists every kind that a Store holds.
var Descriptors = []*Descriptor{
	WorkloadCRD.Descriptor, LocalQueues.Descriptor, ClusterQueues.Descriptor, Cohorts.Descriptor, ResourceFlavors.Descriptor,
	Namespaces.Descriptor, RayClusters.Descriptor, RayJobs.Descriptor, RayServices.Descriptor, ClusterRoleBindings.Descriptor,
	AppWrappers.Descriptor, rayJobCRD.Descriptor, deployments.Descriptor, kueueConfigMaps.Descriptor,
}

// Kueue is what Kueue's Workload CRD tells of the installation.
type Kueue struct {
	Installed bool
	// MaxPodSets is 0 if it is not known.
	MaxPodSets int

	pin *platform.Target
}

// WorkloadCRD is the definition of Kueue's Workloads.
var WorkloadCRD = newKind(Descriptor{
	Kind: "CustomResourceDefinition", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Versions: []string{"v1"},
	Name: platform.WorkloadCRD, LiveOnly: true,
}, func(meta *metadata, spec *platform.CRD) (*Kueue, error) {
	// A CRD that is being deleted takes no new Workloads, however long their finalizers hold it.
	k := &Kueue{Installed: meta.DeletionTimestamp == "", MaxPodSets: spec.MaxPodSets()}
	if pin, ok := spec.Pin(meta.Name); ok {
		k.pin = &pin
	}
	return k, nil
})

type localQueueSpec struct {
	ClusterQueue string              `json:"clusterQueue"`
	StopPolicy   kueueapi.StopPolicy `json:"stopPolicy"`
}

// annotatedDefault is the key under which LocalQueues indexes those that are annotated as a default.
const annotatedDefault = "default"

// LocalQueues are Kueue's LocalQueues.
var LocalQueues = newKind(Descriptor{
	Kind: "LocalQueue", Group: kueue.APIGroup, Resource: "localqueues", Versions: []string{"v1beta2", "v1beta1"}, Namespaced: true,
}, func(meta *metadata, spec *localQueueSpec) (*kueue.LocalQueue, error) {
	annotation, _ := meta.Annotations[kueue.DefaultQueueAnnotation].(string)
	return &kueue.LocalQueue{ClusterQueue: spec.ClusterQueue, Stopped: stopped(spec.StopPolicy), Default: strings.EqualFold(annotation, "true")}, nil
}).indexedBy(func(queue *kueue.LocalQueue) string {
	if queue.Default {
		return annotatedDefault
	}
	return ""
})

func stopped(policy kueueapi.StopPolicy) bool { return policy != "" && policy != kueueapi.None }

type clusterQueueSpec struct {
	// Cohort is v1beta1's name for CohortName.
	Cohort            string                   `json:"cohort"`
	CohortName        string                   `json:"cohortName"`
	StopPolicy        kueueapi.StopPolicy      `json:"stopPolicy"`
	NamespaceSelector *metav1.LabelSelector    `json:"namespaceSelector"`
	ResourceGroups    []kueueapi.ResourceGroup `json:"resourceGroups"`
}

// ClusterQueues are Kueue's ClusterQueues, indexed by cohort.
var ClusterQueues = newKind(Descriptor{
	Kind: "ClusterQueue", Group: kueue.APIGroup, Resource: "clusterqueues", Versions: []string{"v1beta2", "v1beta1"},
}, func(meta *metadata, spec *clusterQueueSpec) (*kueue.ClusterQueue, error) {
	selector, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector)
	if err != nil {
		return nil, fmt.Errorf("reading the namespaceSelector of ClusterQueue %q: %w", meta.Name, err)
	}
	quotas := kueue.Quotas{Cohort: cmp.Or(spec.CohortName, spec.Cohort), Groups: spec.ResourceGroups}
	return &kueue.ClusterQueue{Name: meta.Name, Quotas: quotas, Stopped: stopped(spec.StopPolicy), Namespaces: selector}, nil
}).indexedBy(func(queue *kueue.ClusterQueue) string { return queue.Cohort })

type cohortSpec struct {
	ParentName     string                   `json:"parentName"`
	ResourceGroups []kueueapi.ResourceGroup `json:"resourceGroups"`
}

// Cohorts are Kueue's Cohorts, indexed by parent.
var Cohorts = newKind(Descriptor{
	Kind: "Cohort", Group: kueue.APIGroup, Resource: "cohorts", Versions: []string{"v1beta2", "v1beta1", "v1alpha1"},
}, func(_ *metadata, spec *cohortSpec) (*kueue.Quotas, error) {
	// A Cohort's lending limits hold towards its parent only: its own queues may borrow all that it has.
	for _, group := range spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			for i := range flavor.Resources {
				flavor.Resources[i].LendingLimit = nil
			}
		}
	}
	return &kueue.Quotas{Cohort: spec.ParentName, Groups: spec.ResourceGroups}, nil
}).indexedBy(func(cohort *kueue.Quotas) string { return cohort.Cohort })

// ResourceFlavors are Kueue's ResourceFlavors, of which only the names are kept.
var ResourceFlavors = newKind(Descriptor{
	Kind: "ResourceFlavor", Group: kueue.APIGroup, Resource: "resourceflavors", Versions: []string{"v1beta2", "v1beta1"},
}, func(*metadata, *struct{}) (*struct{}, error) { return &struct{}{}, nil })

// Namespaces are kept as their labels, with the one that the API server adds for the name.
var Namespaces = newKind(Descriptor{
	Kind: "Namespace", Resource: "namespaces", Versions: []string{"v1"},
}, func(meta *metadata, _ *struct{}) (*labels.Set, error) {
	return new(labels.Merge(meta.Labels, labels.Set{corev1.LabelMetadataName: meta.Name})), nil
})

// Head is what a job that selects a RayCluster needs to know of it.
type Head struct {
	Image       string
	PullSecrets []corev1.LocalObjectReference
}

type rayClusterSpec struct {
	HeadGroupSpec struct {
		Template struct {
			Spec struct {
				Containers []struct {
					Image string `json:"image"`
				} `json:"containers"`
				ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"headGroupSpec"`
}

// RayClusters are kept as their heads.
var RayClusters = newKind(Descriptor{
	Kind: workload.RayCluster, Group: workload.APIGroup, Resource: "rayclusters", Versions: []string{"v1", "v1alpha1"}, Namespaced: true,
	NeededBy: "clusterSelector",
}, func(_ *metadata, spec *rayClusterSpec) (*Head, error) {
	pod := spec.HeadGroupSpec.Template.Spec
	head := &Head{PullSecrets: pod.ImagePullSecrets}
	if len(pod.Containers) > 0 {
		head.Image = pod.Containers[0].Image
	}
	return head, nil
})
