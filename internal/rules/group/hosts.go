package group

import (
	"bytes"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay starts replicas times numOfHosts pods. It leaves a 0 out when it writes the RayCluster of a job or a
// service, which then gets the CRD's default of 1.
var replicasNoHosts = check.Rule{
	ID:       "replicas-no-hosts",
	Severity: finding.Warning,
	Summary:  "numOfHosts is negative, or 0 in a RayCluster, so the group gets no pods whatever its replicas.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		written := writtenHosts(obj)
		for i, g := range obj.Cluster.Workers() {
			hosts := g.Worker.NumOfHosts
			if i < len(written) && written[i].Hosts != nil {
				hosts = *written[i].Hosts
			}
			if hosts <= 0 && obj.Cluster.MostPods(g) > 0 {
				report.At(g.Path.Child("numOfHosts"), "numOfHosts is %d and KubeRay multiplies replicas by it, so %s gets no pods", hosts, check.GroupName(g)).
					Fix("remove it, or set it to 1")
			}
		}
	},
}

type groupHosts struct {
	Hosts *int32 `json:"numOfHosts"`
}

// writtenHosts tells a RayCluster's explicit 0 from an absent key, which the decoded object cannot. It reads the
// JSON again only if that has such a 0.
func writtenHosts(obj *facts.Object) []groupHosts {
	if obj.Kind != workload.RayCluster {
		return nil
	}
	for rest, found := obj.JSON, true; found; {
		// The search is fastest from a byte that is rare in JSON.
		if _, rest, found = bytes.Cut(rest, []byte(`OfHosts"`)); bytes.HasPrefix(bytes.TrimLeft(rest, ": \t\r\n"), []byte("0")) {
			var cluster struct {
				Spec struct {
					Groups []groupHosts `json:"workerGroupSpecs"`
				} `json:"spec"`
			}
			if json.Unmarshal(obj.JSON, &cluster, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
				return nil
			}
			return cluster.Spec.Groups
		}
	}
	return nil
}
