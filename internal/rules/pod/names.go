package pod

import (
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var groupNameInvalid = check.Rule{
	ID:       "group-name-invalid",
	Severity: finding.Error,
	Summary:  "A worker group's name cannot go into its pods' names and labels.",
	Applies:  facts.OwnsCluster,
	Check:    forEachPod(podCheck.groupName),
}

// groupName follows KubeRay 1.8, which puts the name into a label as it is, and into pod names in lower case,
// cut to 50 characters together with the cluster's name.
func (c podCheck) groupName(fieldpath.Path) {
	if !c.worker() {
		return
	}
	const kept, replicaSuffix = 50, "-xxxxx"
	g := c.pod.Group
	inPodName := g.Name[:max(0, min(len(g.Name), kept-1-c.clusterNameLength()))]
	at := fieldpath.Child(g.Path, "groupName")
	switch {
	case !kubename.LabelValue(g.Name):
		c.Invalid(at.Field(), "the group name "+check.Quote(g.Name)+" cannot be a label's value").Fix("use %s", kubename.DNSLabelForm)
	case !kubename.DNSLabel(inPodName) && !kubename.Subdomain("x-"+strings.ToLower(inPodName)+"-x"):
		c.Invalid(at.Field(), "the group name "+check.Quote(g.Name)+" cannot be part of a pod's name").Fix("use %s", kubename.DNSLabelForm)
	case g.Hosts() > 1 && !kubename.LabelValue(g.Name+replicaSuffix):
		// The label is there only under the feature gate RayMultiHostIndexing.
		c.Invalid(at.Field(), "the group name "+check.Quote(g.Name)+" cannot start the label that names a multi-host replica").
			Fix("use 1 to 57 characters").WarnIf(true)
	}
}

// clusterNameLength counts what the API server and KubeRay append to the object's name.
func (c podCheck) clusterNameLength() int {
	const generated, clusterSuffix, scheduleSuffix = 5, len("-xxxxx"), len("-29000000")
	length := len(c.obj.Meta.Name)
	if length == 0 {
		length = len(c.obj.Meta.GenerateName) + generated
	}
	switch c.obj.Kind {
	case workload.RayCluster:
		return length
	case workload.RayCronJob:
		return length + scheduleSuffix + clusterSuffix
	}
	return length + clusterSuffix
}

var podContainerName = check.Rule{
	ID:       "pod-container-name",
	Severity: finding.Error,
	Summary:  "A container's name is invalid, repeated, or that of a container that KubeRay adds.",
	Check:    forEachPod(podCheck.containerNames),
}

func (c podCheck) containerNames(_ fieldpath.Path) {
	names := fieldcheck.Seen[string]{}
	c.containers(func(k podContainer) {
		at := k.at.Child("name")
		switch {
		case k.added || !c.Name(at, k.Name, "container name", fieldcheck.DNSLabel):
		case names.Again(k.Name):
			c.Invalid(at.Field(), "two containers are named "+check.Quote(k.Name)).Fix("rename one; init containers count too")
		case k.Name == "autoscaler" && c.autoscaler():
			c.Invalid(at.Field(), `KubeRay adds its own container named "autoscaler"`).Fix("rename this one, or move its settings to autoscalerOptions")
		case k.Name == utils.SubmitterContainerName && c.sidecarSubmitter():
			c.Invalid(at.Field(), "in SidecarMode KubeRay adds its own container named "+check.Quote(k.Name)).Fix("rename this one")
		case k.Name == "wait-gcs-ready" && c.worker():
			c.Invalid(at.Field(), "by default KubeRay adds its own init container named "+check.Quote(k.Name)).
				Fix("rename this one, unless the operator runs with ENABLE_INIT_CONTAINER_INJECTION=false").WarnIf(true)
		}
	})
}

var podImageMissing = check.Rule{
	ID:       "pod-image-missing",
	Severity: finding.Error,
	Summary:  "A container of the head or a worker has no image.",
	Applies:  facts.OwnsCluster,
	Check:    forEachPod(podCheck.images),
}

func (c podCheck) images(_ fieldpath.Path) {
	if c.submitter() {
		return
	}
	var known, injected bool
	c.containers(func(k podContainer) {
		if k.Image == "" && !k.added {
			if !known {
				known, injected = true, c.injected()
			}
			c.Invalid(k.at.Child("image").Field(), "container "+check.Quote(k.Name)+" has no image").Fix("set image").
				WarnIf(!k.ray && injected)
		}
	})
}

var podLabelInvalid = check.Rule{
	ID:       "pod-label-invalid",
	Severity: finding.Error,
	Summary:  "A pod template has an invalid label, annotation or node selector.",
	Check:    forEachPod(podCheck.podLabels),
}

func (c podCheck) podLabels(spec fieldpath.Path) {
	c.Labels(fieldpath.Child(c.pod.Path, "metadata.labels"), c.pod.Labels, c.overwritten)
	c.Annotations(fieldpath.Child(c.pod.Path, "metadata.annotations"), c.pod.Annotations)
	c.Labels(spec.Child("nodeSelector"), c.pod.Spec.NodeSelector, nil)
}

// overwritten reports whether KubeRay replaces the value that a template gives to a label.
func (c podCheck) overwritten(key string) bool {
	if c.submitter() {
		return key == utils.RayOriginatedFromCRNameLabelKey || key == utils.RayOriginatedFromCRDLabelKey || key == utils.KubernetesCreatedByLabelKey
	}
	switch key {
	case utils.RayClusterLabelKey, utils.RayNodeTypeLabelKey, utils.RayNodeGroupLabelKey, utils.RayClusterServingServiceLabelKey,
		utils.RayWorkerReplicaIndexKey, utils.RayWorkerReplicaNameKey, utils.RayHostIndexKey:
		return true
	}
	_, own := c.pod.Group.Labels[key]
	return own
}
