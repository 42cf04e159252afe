package accelerator

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// On GKE one replica of a group is one slice, and each of its pods has one machine of the slice. GKE's webhook for Ray
// (ai-on-gke/kuberay-tpu-webhook) numbers the pods by that, and refuses a RayCluster that breaks it.

var tpuSelector = check.Rule{
	ID:       "tpu-selector",
	Severity: finding.Error,
	Summary:  "A pod with TPU chips selects its nodes by the kind of TPU and the topology.",
	Applies:  hasTPUs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range tpuSlices(obj) {
			spec := &s.Template.Spec
			chosenElsewhere := facts.Queued(obj) || spec.Affinity != nil && spec.Affinity.NodeAffinity != nil || facts.Has(spec.NodeSelector, "cloud.google.com/compute-class")
			field := s.Path.Child("template.spec.nodeSelector")
			switch {
			case s.topology == "":
				missing := tpuTopologyLabel
				if s.kind == "" && !chosenElsewhere {
					missing = tpuKindLabel + " and " + missing
				}
				// Without the label of the kind, nothing says that this is GKE.
				report.At(field, "%s has TPU chips but selects no topology, so GKE refuses it", check.GroupName(s.Group)).Fix("add %s", missing).WarnIf(chosenElsewhere || s.kind == "")
			case s.kind == "" && !chosenElsewhere:
				report.At(field, "%s has TPU chips but selects no kind of TPU, so GKE cannot provide its nodes", check.GroupName(s.Group)).Fix("add %s", tpuKindLabel).WarnIf(true)
			}
		}
	},
}

var tpuTopology = check.Rule{
	ID:       "tpu-topology",
	Severity: finding.Error,
	Summary:  "GKE has no slice of this kind and topology, or its machines have another number of chips than a pod asks for.",
	Applies:  hasTPUs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range tpuSlices(obj) {
			kind, known := tpuKinds[s.kind]
			// A name that starts like a new generation's is left alone.
			if s.kind != "" && !known && !newerTPU.MatchString(s.kind) {
				report.At(s.selectorPath(tpuKindLabel), "GKE has no TPU named %s, so the pods stay pending", check.Quote(s.kind)).
					Fix("%s", kindFix(s.kind)).WarnIf(true)
			}
			switch field := s.selectorPath(tpuTopologyLabel); {
			case s.topology == "":
			case s.sides == nil:
				report.At(field, "%s is not a topology, so GKE refuses it", check.Quote(s.topology)).Fix("write two or three numbers with x between them, such as 2x4")
			case !known:
			case len(s.sides) != kind.dimensions:
				report.At(field, "a slice of %s has %d dimensions, so no node has the topology %s", s.kind, kind.dimensions, check.Quote(s.topology)).
					Fix("use one such as %s", kind.topologies[len(kind.topologies)/2])
			case !s.offered():
				report.At(field, "GKE offers no %s in the topology %s, so the pods stay pending", s.kind, check.Quote(s.topology)).
					Fix("use one such as %s", kind.topologies[len(kind.topologies)/2]).WarnIf(true)
			case !s.wholeHosts() && !s.partOfSlice():
				size := slices.Max(s.chipsPerHost())
				report.At(s.RayPath("resources"), "a pod of %s must take a whole machine, whose count of chips is %d in this slice, and asks for %d", check.GroupName(s.Group), size, s.chipsPerPod).
					Fix("set %s: %d", facts.TPUResource, size).WarnIf(s.chipsPerPod < size)
			}
		}
	},
}

var newerTPU = regexp.MustCompile(`^tpu-?v?([7-9]|\d\d)`)

// kindFix goes by the generation in a name, since the labels of two generations differ in a single letter.
func kindFix(name string) string {
	for _, generation := range [][2]string{
		{"v6", "tpu-v6e-slice"}, {"v5p", "tpu-v5p-slice"}, {"v5", "tpu-v5-lite-podslice"}, {"v4", "tpu-v4-podslice"}, {"7x", "tpu7x"},
	} {
		if strings.Contains(strings.ToLower(name), generation[0]) {
			return "did you mean " + check.Quote(generation[1]) + "?"
		}
	}
	return "use the label of the node pool, such as tpu-v6e-slice"
}

var tpuHosts = check.Rule{
	ID:       "tpu-hosts",
	Severity: finding.Error,
	Summary:  "numOfHosts must be the chips of the topology divided by those of one pod.",
	Applies:  hasTPUs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		all, pods := tpuSlices(obj), map[string]int64{}
		for _, s := range all {
			pods[s.topology] += min(s.Pods(), math.MaxInt32)
		}
		for _, s := range all {
			if s.Worker == nil || s.sides == nil || s.Hosts() == s.hosts() || !s.wholeHosts() || s.partOfSlice() {
				continue
			}
			// Without the webhook, the head and the pods of several replicas can be joined into a slice by other means.
			named, _ := s.Env("TPU_WORKER_HOSTNAMES")
			byHand := named != nil || s.Hosts() == 1 && s.Pods() > 0 && pods[s.topology]%s.hosts() == 0
			report.At(s.Path.Child("numOfHosts"), "a %s slice with %d chips to a pod needs numOfHosts %d, not %d, so GKE refuses %s", check.Quote(s.topology), s.chipsPerPod, s.hosts(), s.Hosts(), check.GroupName(s.Group)).
				Fix("set numOfHosts: %d, and count whole slices in replicas", s.hosts()).WarnIf(byHand || !s.offered())
		}
	},
}

// autoscalerTPUs follows ray/autoscaler/_private/kuberay/utils.py of Ray 2.54.
var autoscalerTPUs = []string{"tpu-v4-podslice", "tpu-v5-lite-device", "tpu-v5-lite-podslice", "tpu-v5p-slice", "tpu-v6e-slice"}

var tpuAutoscaler = check.Rule{
	ID:       "tpu-autoscaler",
	Severity: finding.Error,
	Summary:  "The autoscaler looks a group's kind of TPU up in a table, and crashes on one that it lacks.",
	Applies:  func(obj *facts.Object) bool { return facts.Autoscaled(obj) && hasTPUs(obj) },
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Ray().AtLeast(platform.OldestCheckedRay) || obj.RayIsNewer() {
			return
		}
		oldest := obj.Ray().Before(platform.AfterOldestCheckedRay)
		options := obj.Cluster.AutoscalerOptions
		uncertain := obj.CustomAutoscaler() || options != nil && options.Image != nil
		for _, s := range tpuSlices(obj) {
			if !slices.ContainsFunc(devicesOf(s.Group), func(d device) bool { return d.resource == "TPU" }) {
				continue
			}
			if selected := s.kind != "" && s.topology != ""; !selected && oldest {
				report.At(s.Path.Child("template.spec.nodeSelector"), "the autoscaler of Ray %s crashes on a TPU group that lacks one of the two selectors", obj.Ray()).
					Fix("select both %s and %s", tpuKindLabel, tpuTopologyLabel).WarnIf(uncertain)
			} else if selected && (!slices.Contains(autoscalerTPUs, s.kind) || oldest && s.kind == "tpu-v6e-slice") {
				fix := "use a newer Ray, or turn autoscaling off"
				if !facts.Has(tpuKinds, s.kind) && !newerTPU.MatchString(s.kind) {
					fix = "correct the name"
				}
				report.At(s.selectorPath(tpuKindLabel), "the autoscaler of Ray %s does not know %s, and crashes", obj.Ray(), check.Quote(s.kind)).Fix("%s", fix).WarnIf(uncertain)
			}
		}
	},
}
