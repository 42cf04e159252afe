package group

import (
	"errors"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var groupNoContainers = check.Rule{
	ID:            "group-no-containers",
	Severity:      finding.Error,
	Summary:       "Every group needs a Ray container.",
	KubeRayErrors: []string{"should have at least one container"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			if g.Ray() == nil {
				report.At(g.Path.Child("template.spec.containers"), "%s has no container, so KubeRay refuses the spec", check.GroupName(g)).
					Fix("add the Ray container, with a name and an image")
			}
		}
	},
}

var groupNameDuplicate = check.Rule{
	ID:       "group-name-duplicate",
	Severity: finding.Error,
	Summary:  "Two worker groups have one name. Only recent CRDs refuse that.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if len(obj.Cluster.Workers()) < 2 {
			return
		}
		seen := map[string]bool{}
		for _, g := range obj.Cluster.Workers() {
			if seen[g.Name] {
				report.At(g.Path.Child("groupName"), "two groups are named %s, so each deletes the other's pods", check.Quote(g.Name)).Fix("give each group its own name")
			}
			seen[g.Name] = true
		}
	},
}

var groupNameReserved = check.Rule{
	ID:       "group-name-reserved",
	Severity: finding.Warning,
	Summary:  "A worker group is named headgroup.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			if g.Name == workload.HeadGroup {
				report.At(g.Path.Child("groupName"), "%s is the head's own group name, so KubeRay counts the head as one of these workers", check.Quote(g.Name)).Fix("rename the group")
			}
		}
	},
}

var groupResourcesConflict = check.Rule{
	ID:            "group-resources-conflict",
	Severity:      finding.Error,
	Summary:       "A group sets its resources both in its resources field and in rayStartParams.",
	KubeRayErrors: []string{"resource fields should not be set in both"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			for _, key := range []string{"num-cpus", "num-gpus", "memory", "resources"} {
				if len(g.Resources) > 0 && g.Params[key] != "" {
					report.At(g.ParamPath(key), "%s is set beside the group's resources field, so KubeRay refuses the spec", key).Fix("move it into the resources field")
				}
			}
		}
	},
}

var groupResourcesInvalid = check.Rule{
	ID:       "group-resources-invalid",
	Severity: finding.Warning,
	Summary:  "A value in a group's resources field is not a quantity.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			for name, text := range ordered.Entries(g.Resources) {
				if _, err := quantity.Parse(text); err != nil {
					n := report.At(g.Path.Child("resources").Key(name), "%s is not a quantity, so KubeRay leaves the resource out", check.Quote(text)).Fix("write a quantity such as 4 or 8Gi")
					if errors.Is(err, quantity.ErrRange) {
						n.Message = "the value is out of range: " + err.Error()
					}
				}
			}
		}
	},
}

var groupLabelsInvalid = check.Rule{
	ID:            "group-labels-invalid",
	Severity:      finding.Error,
	With:          platform.GroupLabels,
	Summary:       "Ray node labels belong in the group's labels field, and must be Kubernetes labels.",
	KubeRayErrors: []string{"rayStartParams['labels']", "invalid label "},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			if _, ok := g.Params["labels"]; ok {
				report.At(g.ParamPath("labels"), "KubeRay refuses labels in rayStartParams").Fix("move them into the group's labels field")
			}
			for key, text := range ordered.Entries(g.Labels) {
				if !kubename.Qualified(key) || !kubename.LabelValue(text) {
					report.At(g.Path.Child("labels").Key(key), "%s: %s is not a Kubernetes label, so KubeRay refuses the spec", check.Quote(key), check.Quote(text)).
						Fix("use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end")
				}
			}
		}
	},
}
