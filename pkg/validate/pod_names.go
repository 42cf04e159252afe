package validate

import (
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/workload"
)

// groupName follows KubeRay 1.8, which puts the name into a label as it is, and into pod names in lower case,
// cut to 50 characters together with the cluster's name.
func (f forecast) groupName(spot) {
	if !f.worker() {
		return
	}
	const kept, replicaSuffix = 50, "-xxxxx"
	g := f.pod.Group
	inPodName := g.Name[:max(0, min(len(g.Name), kept-1-f.clusterNameLength()))]
	at := spotAt(g.Path).field("groupName")
	switch {
	case !kubename.LabelValue(g.Name):
		f.refuse(at.path(), "the group name "+q(g.Name)+" cannot be a label's value").fix("use %s", kubename.DNSLabelForm)
	case !kubename.DNSLabel(inPodName) && !kubename.Subdomain("x-"+strings.ToLower(inPodName)+"-x"):
		f.refuse(at.path(), "the group name "+q(g.Name)+" cannot be part of a pod's name").fix("use %s", kubename.DNSLabelForm)
	case g.Hosts() > 1 && !kubename.LabelValue(g.Name+replicaSuffix):
		// The label is there only under the feature gate RayMultiHostIndexing.
		f.refuse(at.path(), "the group name "+q(g.Name)+" cannot start the label that names a multi-host replica").
			fix("use 1 to 57 characters").doubtIf(true)
	}
}

// clusterNameLength counts what the API server and KubeRay append to the object's name.
func (f forecast) clusterNameLength() int {
	const generated, clusterSuffix, scheduleSuffix = 5, len("-xxxxx"), len("-29000000")
	length := len(f.check.Meta.Name)
	if length == 0 {
		length = len(f.check.Meta.GenerateName) + generated
	}
	switch f.check.Kind {
	case workload.RayCluster:
		return length
	case workload.RayCronJob:
		return length + scheduleSuffix + clusterSuffix
	}
	return length + clusterSuffix
}

func (f forecast) containerNames(spec spot) {
	var names repeats[string]
	f.containers(spec, func(k podContainer) {
		at := k.at.field("name")
		switch {
		case k.added || !f.named(at, k.Name, "container name", dnsLabelForm):
		case names.again(k.Name):
			f.refuse(at.path(), "two containers are named "+q(k.Name)).fix("rename one; init containers count too")
		case k.Name == "autoscaler" && f.autoscaler():
			f.refuse(at.path(), `KubeRay adds its own container named "autoscaler"`).fix("rename this one, or move its settings to autoscalerOptions")
		case k.Name == utils.SubmitterContainerName && f.sidecarSubmitter():
			f.refuse(at.path(), "in SidecarMode KubeRay adds its own container named "+q(k.Name)).fix("rename this one")
		case k.Name == "wait-gcs-ready" && f.worker():
			f.refuse(at.path(), "by default KubeRay adds its own init container named "+q(k.Name)).
				fix("rename this one, unless the operator runs with ENABLE_INIT_CONTAINER_INJECTION=false").doubtIf(true)
		}
	})
}

func (f forecast) images(spec spot) {
	if f.submitter() {
		return
	}
	var known, injected bool
	f.containers(spec, func(k podContainer) {
		if k.Image == "" && !k.added {
			if !known {
				known, injected = true, f.injected()
			}
			f.refuse(k.at.field("image").path(), "container "+q(k.Name)+" has no image").fix("set image").
				doubtIf((k.init || k.at.index > 0) && injected)
		}
	})
}

func (f forecast) podLabels(spec spot) {
	f.labels(spec.parent.field("metadata.labels"), f.pod.Labels, f.overwritten)
	f.annotations(spec.parent.field("metadata.annotations"), f.pod.Annotations)
	f.labels(spec.field("nodeSelector"), f.pod.Spec.NodeSelector, nil)
}

// overwritten reports whether KubeRay replaces the value that a template gives to a label.
func (f forecast) overwritten(key string) bool {
	if f.submitter() {
		return key == utils.RayOriginatedFromCRNameLabelKey || key == utils.RayOriginatedFromCRDLabelKey || key == utils.KubernetesCreatedByLabelKey
	}
	switch key {
	case utils.RayClusterLabelKey, utils.RayNodeTypeLabelKey, utils.RayNodeGroupLabelKey, utils.RayClusterServingServiceLabelKey,
		utils.RayWorkerReplicaIndexKey, utils.RayWorkerReplicaNameKey, utils.RayHostIndexKey:
		return true
	}
	_, own := f.pod.Group.Labels[key]
	return own
}

// labels checks a map of labels, except the values that will be overwritten.
func (f forecast) labels(at *spot, labels map[string]string, overwritten func(key string) bool) {
	for key, value := range labels {
		if !kubename.Qualified(key) {
			f.misnamed(at.path().Key(key), key, "label key", kubename.QualifiedForm)
		} else if !kubename.LabelValue(value) && (overwritten == nil || !overwritten(key)) {
			f.misnamed(at.path().Key(key), value, "label value", kubename.LabelValueForm)
		}
	}
}

func (f forecast) annotations(at *spot, annotations map[string]string) {
	size := 0
	for key, value := range annotations {
		size += len(key) + len(value)
		if !kubename.AnnotationKey(key) {
			f.misnamed(at.path().Key(key), key, "annotation key", kubename.QualifiedForm)
		}
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		f.refuse(at.path(), "the annotations hold more than 256 KiB").fix("move large values to a ConfigMap")
	}
}
