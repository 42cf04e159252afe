package kueue

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/scheduling"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// The annotations of a pod template that ask for topology-aware scheduling.
const (
	requiredTopology      = kueueapi.PodSetRequiredTopologyAnnotation
	preferredTopology     = kueueapi.PodSetPreferredTopologyAnnotation
	unconstrainedTopology = kueueapi.PodSetUnconstrainedTopologyAnnotation
	sliceTopology         = kueueapi.PodSetSliceRequiredTopologyAnnotation
	sliceSize             = kueueapi.PodSetSliceSizeAnnotation
	sliceLayers           = kueueapi.PodSetSliceRequiredTopologyConstraintsAnnotation
	podSetGroup           = kueueapi.PodSetGroupName
)

// short returns a key of Kueue's without its prefix.
func short(key string) string { return strings.TrimPrefix(key, kueue.APIGroup+"/") }

// gate reports whether a feature gate of Kueue's is on, and whether that was stated and is not only its default.
func gate(obj *facts.Object, name string, byDefault *platform.Capability) (on, stated bool) {
	for _, gates := range []map[string]bool{obj.Policy().Kueue.FeatureGates, obj.Platform().KueueConfig.Gates, obj.Platform().Kueue.Gates} {
		if on, set := gates[name]; set {
			return on, true
		}
	}
	return obj.Platform().Has(byDefault), false
}

func mentionsTopology(pod workload.Pod) bool {
	for key := range pod.Annotations {
		if strings.HasPrefix(key, kueue.APIGroup+"/podset-") {
			return true
		}
	}
	return false
}

// topologyAware picks the queued objects that ask for a topology from a Kueue which heeds that.
func topologyAware(obj *facts.Object) bool {
	if !facts.Queued(obj) || !slices.ContainsFunc(obj.UsedPods(), mentionsTopology) {
		return false
	}
	on, _ := gate(obj, "TopologyAwareScheduling", platform.TopologyByDefault)
	return on
}

// topologyRequest is one pod set's annotations.
type topologyRequest struct {
	workload.Pod
	report *check.Reporter
	// count is the number of pods as Kueue has it.
	count int64
}

func (t topologyRequest) has(key string) bool { return facts.Has(t.Annotations, key) }

func (t topologyRequest) refuse(key, format string, args ...any) *check.Finding {
	return t.report.UnderQueue(t.Path.Child("metadata.annotations").Key(key), format+", so Kueue refuses the object", args...)
}

// This follows pkg/controller/jobframework/tas_validation.go, to which test/e2e holds it in both directions.
var kueueTopologyInvalid = check.Rule{
	ID:       "kueue-topology-invalid",
	Severity: finding.Error,
	Summary:  "The annotations for topology-aware scheduling contradict each other, or have a value that Kueue refuses.",
	Applies:  topologyAware,
	Check: func(obj *facts.Object, report *check.Reporter) {
		groups, grouping := map[string][]topologyRequest{}, obj.Platform().Has(platform.TopologyGroupsChecked)
		for _, pod := range obj.UsedPods() {
			t := topologyRequest{pod, report, 1}
			// Kueue validates the head and the workers. Of the submitter it only reads the group.
			if g := pod.Group; g != nil {
				if g.Worker != nil {
					t.count = int64(*g.Worker.Replicas) * g.Hosts()
				}
				t.checkLevel()
				t.checkSlice()
				t.checkLayers(obj)
				if grouping {
					t.checkGroupName()
				}
			}
			if grouping && t.has(podSetGroup) && (t.has(requiredTopology) || t.has(preferredTopology)) {
				groups[t.Annotations[podSetGroup]] = append(groups[t.Annotations[podSetGroup]], t)
			}
		}
		for name, members := range ordered.Entries(groups) {
			checkPodSetGroup(name, members)
		}
	},
}

func (t topologyRequest) checkLevel() {
	first := ""
	for _, key := range []string{requiredTopology, preferredTopology, unconstrainedTopology} {
		if t.has(key) && first != "" {
			t.refuse(key, "the template has both %s and %s", short(first), short(key)).Fix("keep one")
		} else if t.has(key) {
			first = key
		}
	}
	for _, key := range []string{requiredTopology, preferredTopology, sliceTopology} {
		if level, set := t.Annotations[key]; set {
			t.checkLabel(key, level)
		}
	}
	if text, set := t.Annotations[unconstrainedTopology]; set {
		if _, err := strconv.ParseBool(text); err != nil {
			t.refuse(unconstrainedTopology, "%s is not a boolean", check.Quote(text)).Fix(`write "true"`)
		}
	}
}

func (t topologyRequest) checkLabel(key, level string) {
	if len(validation.IsQualifiedName(level)) > 0 {
		t.refuse(key, "%s is not the key of a node label", check.Quote(level)).Fix("name one level of the Topology, such as kubernetes.io/hostname")
	}
}

func (t topologyRequest) checkSlice() {
	text, sized := t.Annotations[sliceSize]
	size, err := strconv.ParseInt(text, 10, 32)
	switch {
	case !sized && t.has(sliceTopology):
		t.refuse(sliceTopology, "the slices have a topology and no %s", short(sliceSize)).Fix("set both, or neither")
	case !sized:
	case !t.has(sliceTopology):
		t.refuse(sliceSize, "the slices have a size and no %s", short(sliceTopology)).Fix("set both, or neither")
	case err != nil || size < 1:
		t.refuse(sliceSize, "%s is not a positive number", check.Quote(text)).Fix("write the number of pods in a slice")
	default:
		t.checkFits(sliceSize, size)
	}
}

func (t topologyRequest) checkFits(key string, size int64) {
	if size > t.count {
		t.refuse(key, "a slice of %d pods is larger than the %d of %s", size, t.count, check.GroupName(*t.Group)).Fix("use smaller slices, or raise replicas")
	}
}

func (t topologyRequest) checkLayers(obj *facts.Object) {
	const gateName, mostLayers = "TASMultiLayerTopology", 3
	text, set := t.Annotations[sliceLayers]
	if !set {
		return
	}
	if on, stated := gate(obj, gateName, platform.TopologyLayersByDefault); !on {
		f := t.refuse(sliceLayers, "layers of slices need the feature gate %s", gateName).Fix("have it turned on, and say so under the policy's kueue.featureGates")
		if !stated {
			f.WarnIf(true).Without(platform.TopologyLayersByDefault)
		}
	}
	for _, other := range []string{sliceTopology, sliceSize, podSetGroup} {
		if t.has(other) {
			t.refuse(other, "the template has both %s and %s", short(sliceLayers), short(other)).Fix("keep one")
		}
	}
	var layers []kueueapi.PodsetSliceRequiredTopologyConstraint
	if json.Unmarshal([]byte(text), &layers) != nil || len(layers) == 0 || len(layers) > mostLayers {
		t.refuse(sliceLayers, "the value is not a JSON list of 1 to %d layers", mostLayers).Fix(`write it as [{"topology": "example.com/rack", "size": 4}]`)
		return
	}
	t.checkFits(sliceLayers, int64(layers[0].Size))
	for i, layer := range layers {
		t.checkLabel(sliceLayers, layer.Topology)
		switch {
		case slices.ContainsFunc(layers[:i], func(outer kueueapi.PodsetSliceRequiredTopologyConstraint) bool {
			return outer.Topology == layer.Topology
		}):
			t.refuse(sliceLayers, "two layers have the topology %s", check.Quote(layer.Topology)).Fix("give each layer a level of its own")
		case layer.Size < 1 || i > 0 && layers[i-1].Size%layer.Size != 0:
			t.refuse(sliceLayers, "the size %d is not positive, or does not divide that of the layer before", layer.Size).Fix("list the layers from the largest down, as in 16, 4 and 2")
		}
	}
}

func (t topologyRequest) checkGroupName() {
	name, set := t.Annotations[podSetGroup]
	if !set {
		return
	}
	switch _, err := strconv.ParseUint(name, 10, 64); {
	case err == nil:
		t.refuse(podSetGroup, "the name %s is a number", check.Quote(name)).Fix("start it with a letter")
	case t.has(sliceTopology) || t.has(sliceSize):
		t.refuse(podSetGroup, "the pod set is both in a group and sliced").Fix("remove the group's name, or the slices")
	case !t.has(requiredTopology) && !t.has(preferredTopology):
		t.refuse(podSetGroup, "the group has no required or preferred topology").Fix("set %s or %s", requiredTopology, preferredTopology)
	}
}

// checkPodSetGroup holds a group to the only shape that Kueue places: a leader and its workers, on one level.
func checkPodSetGroup(name string, members []topologyRequest) {
	last := members[len(members)-1]
	level := func(t topologyRequest) [2]string {
		if t.has(requiredTopology) {
			return [2]string{requiredTopology, t.Annotations[requiredTopology]}
		}
		return [2]string{preferredTopology, t.Annotations[preferredTopology]}
	}
	switch {
	case len(members) != 2:
		last.refuse(podSetGroup, "group %s must have two pod sets and has %d", check.Quote(name), len(members)).Fix("give the name to the head and to one worker group")
	case members[0].count != 1 && last.count != 1:
		last.refuse(podSetGroup, "neither pod set of group %s is a single pod", check.Quote(name)).Fix("give the name to the head and to one worker group")
	case level(members[0]) != level(last):
		last.refuse(podSetGroup, "the pod sets of group %s ask for different topologies", check.Quote(name)).Fix("give both the same annotation")
	}
}

var kueueTopologyUnsupported = check.Rule{
	ID:       "kueue-topology-unsupported",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A pod set asks for a topology, and no flavor that suits it has one.",
	Applies:  func(obj *facts.Object) bool { return topologyAware(obj) && obj.ClusterQueue() != nil },
	Check: func(obj *facts.Object, report *check.Reporter) {
		queue, keys := obj.ClusterQueue(), []string{requiredTopology, preferredTopology, unconstrainedTopology, sliceTopology, sliceLayers}
		for _, pod := range obj.CreatedPods() {
			i := slices.IndexFunc(keys, func(key string) bool { return facts.Has(pod.Annotations, key) })
			if i < 0 || pod.Count == 0 {
				continue
			}
			for _, choice := range scheduling.Flavors(pod, queue, obj.State()) {
				if choice.Usable != nil && !slices.ContainsFunc(choice.Usable, func(f *state.Flavor) bool { return f.TopologyName != "" }) {
					report.UnderQueue(pod.Path.Child("metadata.annotations").Key(keys[i]), "no flavor of %s in ClusterQueue %s that suits %s has a topologyName, so the object stays suspended",
						check.Quote(choice.Resource), check.Quote(queue.Name), pod.Role).Fix("remove the annotation, or use a queue whose flavors have a Topology")
				}
			}
		}
	},
}
