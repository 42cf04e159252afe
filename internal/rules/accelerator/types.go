package accelerator

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

const gkeGPULabel = "cloud.google.com/gke-accelerator"

// awsGPUs gives the GPU of each family of EC2 instances.
var awsGPUs = map[string]string{
	"p3": "V100", "p3dn": "V100", "g4dn": "T4", "g5": "A10G", "g6": "L4", "gr6": "L4", "g6e": "L40S",
	"p4d": "A100", "p4de": "A100", "p5": "H100", "p5e": "H200", "p5en": "H200", "p6-b200": "B200",
}

// gpuModel returns the accelerator type that Ray finds on the NVIDIA nodes that a selector picks, or "" if it does not tell.
// Ray takes the word after the brand, so both sizes of the A100 are an A100.
func gpuModel(selector map[string]string) string {
	for _, label := range []string{"nvidia.com/gpu.product", gkeGPULabel, "karpenter.k8s.aws/instance-gpu-name", "eks.amazonaws.com/instance-gpu-name"} {
		for word := range strings.SplitSeq(strings.ToUpper(selector[label]), "-") {
			if word != "NVIDIA" && word != "TESLA" && word != "" {
				return word
			}
		}
	}
	family, _, _ := strings.Cut(selector[corev1.LabelInstanceTypeStable], ".")
	return awsGPUs[cmp.Or(family, selector["karpenter.k8s.aws/instance-family"], selector["eks.amazonaws.com/instance-family"])]
}

// typeRequest is an accelerator_type, with the name that Ray looks for.
type typeRequest struct {
	at   embedded.Value
	name string
}

func typeRequests(obj *facts.Object) []typeRequest {
	var requests []typeRequest
	for _, d := range obj.Deployments() {
		at := d.Get("ray_actor_options").Get("accelerator_type")
		if name, _ := at.Data.(string); name != "" {
			requests = append(requests, typeRequest{at, name})
		}
	}
	for _, app := range obj.LLMApps() {
		for _, m := range app.Models {
			if name := m.AcceleratorType(); name != "" && m.UsesGPUs() {
				requests = append(requests, typeRequest{m.Get("accelerator_type"), name})
			}
		}
	}
	return requests
}

// maxTypeRequests bounds the work on one object.
const maxTypeRequests = 100

// A running node finds its type by itself, but the autoscaler knows only what the manifest states.
var acceleratorTypeUnavailable = check.Rule{
	ID:       "accelerator-type-unavailable",
	Severity: finding.Warning,
	Summary:  "No group has the accelerator_type that Serve asks for, or the autoscaler does not know which has.",
	Applies:  func(obj *facts.Object) bool { return facts.IsService(obj) && hasDevices(obj) },
	Check: func(obj *facts.Object, report *check.Reporter) {
		requests := typeRequests(obj)
		for _, r := range requests[:min(len(requests), maxTypeRequests)] {
			resource := facts.AcceleratorTypePrefix + r.name
			if slices.ContainsFunc(obj.Nodes(), func(n facts.Node) bool { return n.MayDeclare(resource) }) {
				continue
			}
			var other string
			var possible, growing []facts.Node
			for _, n := range obj.Nodes() {
				switch model := gpuModel(n.Group.Template.Spec.NodeSelector); {
				case n.Amount("GPU") == 0:
				case model != "" && model != r.name:
					other = model
				default:
					possible = append(possible, n)
					if w := n.Group.Worker; w != nil && obj.Cluster.Autoscaling() && *w.MaxReplicas > *w.MinReplicas {
						growing = append(growing, n)
					}
				}
			}
			switch {
			case r.name == "A100-40G" || r.name == "A100-80G":
				report.AtValue(r.at, "Ray takes every such GPU for an A100, so no node has %s and the replica is never scheduled", check.Quote(r.name)).
					Fix("write A100, or add %s to the group's custom resources", check.Quote(resource))
			case len(possible) == 0 && other != "":
				report.AtValue(r.at, "Ray looks for %s but the workers' nodeSelector picks %s, so the replica is never scheduled", check.Quote(r.name), check.Quote(other)).
					Fix("remove it, or select nodes with that GPU")
			case len(growing) > 0 && !obj.CustomAutoscaler():
				report.AtValue(r.at, "no group states the resource %s, so the autoscaler never adds a pod for this replica", check.Quote(resource)).
					Fix("add it to the custom resources of %s, or remove accelerator_type", check.GroupName(growing[0].Group))
			}
		}
	},
}
