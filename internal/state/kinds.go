package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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
	LimitRanges.Descriptor, ResourceQuotas.Descriptor, ServiceAccounts.Descriptor, PriorityClasses.Descriptor, WorkloadPriorityClasses.Descriptor,
	RuntimeClasses.Descriptor, Nodes.Descriptor, NodePools.Descriptor, Claims.Descriptor, Secrets.Descriptor, ConfigMaps.Descriptor,
	NetworkPolicies.Descriptor, PeerAuthentications.Descriptor,
}

// The groups of permissions that the webhook can go without.
const (
	PodAdmissionPermission = "podAdmission"
	NodesPermission        = "nodes"
	VolumesPermission      = "volumes"
	NetworkPermission      = "network"
)

// Permissions lists those groups.
var Permissions = []string{PodAdmissionPermission, NodesPermission, VolumesPermission, NetworkPermission}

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
	annotations: []string{kueue.DefaultQueueAnnotation},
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

// Flavor is what a ResourceFlavor asks of pods, and adds to them.
type Flavor struct {
	NodeLabels  map[string]string   `json:"nodeLabels"`
	NodeTaints  []corev1.Taint      `json:"nodeTaints"`
	Tolerations []corev1.Toleration `json:"tolerations"`
	// TopologyName is empty unless the flavor supports topology-aware scheduling.
	TopologyName string `json:"topologyName"`
}

// ResourceFlavors are Kueue's ResourceFlavors.
var ResourceFlavors = newKind(Descriptor{
	Kind: "ResourceFlavor", Group: kueue.APIGroup, Resource: "resourceflavors", Versions: []string{"v1beta2", "v1beta1"},
}, func(_ *metadata, spec *Flavor) (*Flavor, error) { return new(*spec), nil })

// Namespace is what rules read of one.
type Namespace struct {
	// Labels has the one that the API server adds for the name.
	Labels labels.Set
	// Annotations are for custom rules. OnlySaved says that it has none but those that a snapshot saves.
	Annotations map[string]any
	OnlySaved   bool
	// SecurityContextsFilled says that OpenShift fills in its pods' security contexts.
	SecurityContextsFilled bool
	// TolerationsAdded says that the API server adds tolerations to its pods.
	TolerationsAdded bool
}

const (
	openShiftUsersAnnotation = "openshift.io/sa.scc.uid-range"
	tolerationsAnnotation    = "scheduler.alpha.kubernetes.io/defaultTolerations"
)

// Namespaces are the cluster's namespaces.
var Namespaces = newKind(Descriptor{
	Kind: "Namespace", Resource: "namespaces", Versions: []string{"v1"},
	keepsLabels: true, annotations: []string{openShiftUsersAnnotation, tolerationsAnnotation},
}, func(meta *metadata, _ *struct{}) (*Namespace, error) {
	delete(meta.Labels, corev1.LabelMetadataName)
	annotations := maps.Clone(meta.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	others := slices.ContainsFunc(slices.Collect(maps.Keys(annotations)), func(key string) bool { return key != openShiftUsersAnnotation && key != tolerationsAnnotation })
	return &Namespace{
		Annotations: annotations, OnlySaved: !others,
		Labels:                 labels.Merge(meta.Labels, labels.Set{corev1.LabelMetadataName: meta.Name}),
		SecurityContextsFilled: meta.Annotations[openShiftUsersAnnotation] != nil, TolerationsAdded: meta.Annotations[tolerationsAnnotation] != nil,
	}, nil
})

// Head is what a job that selects a RayCluster needs to know of it.
type Head struct {
	Image       string
	PullSecrets []corev1.LocalObjectReference
	// NoDashboardPort says that a selected cluster's head Service has no port by which KubeRay finds the dashboard.
	NoDashboardPort bool
}

type namedPort struct {
	Name string `json:"name"`
}

type rayClusterSpec struct {
	HeadGroupSpec struct {
		Template struct {
			Spec struct {
				Containers []struct {
					Image string      `json:"image"`
					Ports []namedPort `json:"ports"`
				} `json:"containers"`
				ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
			} `json:"spec"`
		} `json:"template"`
		HeadService struct {
			Spec struct {
				Ports []namedPort `json:"ports"`
			} `json:"spec"`
		} `json:"headService"`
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
		ray, dashboard := pod.Containers[0], namedPort{"dashboard"}
		head.Image = ray.Image
		head.NoDashboardPort = len(ray.Ports) > 0 && !slices.Contains(ray.Ports, dashboard) && !slices.Contains(spec.HeadGroupSpec.HeadService.Spec.Ports, dashboard)
	}
	return head, nil
})
