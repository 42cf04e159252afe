package kuberay

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay's own checks of these options run only behind feature gates of the whole process, so they are written
// out here. test/differential holds them to KubeRay's, in both directions.
var kuberayClusterOption = check.Rule{
	ID:            "kuberay-cluster-option",
	Severity:      finding.Error,
	Summary:       "KubeRay's validation refuses networkPolicy, tlsOptions or historyServerOptions.",
	KubeRayErrors: []string{"networkPolicy", "tlsOptions", "historyServerOptions", "collector options", "STORAGE_BACKEND"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		cluster := obj.Cluster
		in := func(option string) refusal {
			return func(fault, fix string) {
				report.At(cluster.Path.Child(option), "%s, so KubeRay refuses the spec", fault).Fix("%s", fix)
			}
		}
		if cluster.NetworkPolicy != nil {
			checkNetworkPolicy(cluster, in("networkPolicy"))
		}
		if cluster.HistoryServerOptions != nil {
			checkHistoryServer(cluster, in("historyServerOptions"))
		}
		if cluster.TLSOptions != nil && ptr.Deref(cluster.TLSOptions.Enabled, false) {
			checkTLS(cluster, in("tlsOptions"))
		}
	},
}

// refusal reports a fault in one option.
type refusal func(fault, fix string)

func checkNetworkPolicy(cluster *workload.Cluster, refuse refusal) {
	options := cluster.NetworkPolicy
	mode := ptr.Deref(options.Mode, rayv1.NetworkPolicyDenyAll)
	checkRules := func(whose string, ingress, egress int) {
		if mode == rayv1.NetworkPolicyDenyAllEgress && ingress > 0 {
			refuse(whose+" has ingressRules, which the mode DenyAllEgress has no use for", "remove them, or use DenyAll")
		}
		if mode == rayv1.NetworkPolicyDenyAllIngress && egress > 0 {
			refuse(whose+" has egressRules, which the mode DenyAllIngress has no use for", "remove them, or use DenyAll")
		}
	}
	if rules := options.Head; rules != nil {
		checkRules("head", len(rules.IngressRules), len(rules.EgressRules))
	}
	if rules := options.Worker; rules != nil {
		checkRules("worker", len(rules.IngressRules), len(rules.EgressRules))
	}
	groups := map[string]bool{}
	for _, g := range cluster.Workers() {
		if groups[g.Name] = true; !kubename.DNSLabel(g.Name) {
			refuse("the name of "+check.GroupName(g)+" cannot be part of a NetworkPolicy's name", "rename the group, with "+kubename.DNSLabelForm)
		}
	}
	for _, rules := range options.WorkerGroups {
		whose := "the entry for " + check.Quote(rules.GroupName)
		if checkRules(whose, len(rules.IngressRules), len(rules.EgressRules)); !groups[rules.GroupName] {
			refuse(whose+" names no worker group", "use a groupName from workerGroupSpecs")
		}
	}
}

func checkTLS(cluster *workload.Cluster, refuse refusal) {
	checkContainer := func(whose string, env []corev1.EnvVar, mounts []corev1.VolumeMount) {
		for _, v := range env {
			if slices.Contains([]string{utils.RAY_USE_TLS, utils.RAY_TLS_SERVER_CERT, utils.RAY_TLS_SERVER_KEY, utils.RAY_TLS_CA_CERT}, v.Name) {
				refuse(whose+" sets "+v.Name+" beside tlsOptions", "remove the variable, which KubeRay sets")
			}
		}
		if slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool {
			return m.Name == utils.RayTLSVolumeName || m.MountPath == utils.RayTLSCertMountPath
		}) {
			refuse(whose+" has its own mount named "+utils.RayTLSVolumeName+" or at "+utils.RayTLSCertMountPath, "remove the mount; KubeRay mounts the certificates")
		}
	}
	for _, g := range cluster.Groups {
		if ray := g.Ray(); ray != nil {
			checkContainer(check.GroupName(g), ray.Env, ray.VolumeMounts)
		}
	}
	if options := cluster.AutoscalerOptions; options != nil {
		checkContainer("the autoscaler", options.Env, options.VolumeMounts)
	}
}

func checkHistoryServer(cluster *workload.Cluster, refuse refusal) {
	collector := cluster.HistoryServerOptions.CollectorOptions
	if collector == nil {
		refuse("collectorOptions is missing", "add it, with the storage to write to in its env")
		return
	}
	env := map[string]corev1.EnvVar{}
	for _, v := range collector.Env {
		env[v.Name] = v
	}
	for _, name := range []string{
		utils.POD_IP, utils.FQ_RAY_IP, utils.RAY_CLUSTER_NAME, utils.RAY_CLUSTER_NAMESPACE, utils.RAY_ROLE, utils.OWNER_KIND, utils.OWNER_NAME, utils.EVENTS_PORT,
	} {
		if facts.Has(env, name) {
			refuse("the collector's env has "+name, "remove the variable, which KubeRay sets")
		}
	}
	if env[utils.STORAGE_BACKEND].Value == "" {
		refuse("the collector's env gives "+utils.STORAGE_BACKEND+" no plain value", "set it to gcs, s3, azureblob or aliyunoss")
	}
	for _, anyOf := range storageVariables(env) {
		if !slices.ContainsFunc(anyOf, func(name string) bool { return env[name].Value != "" || env[name].ValueFrom != nil }) {
			refuse("the collector's storage needs "+strings.Join(anyOf, " or "), "add it to collectorOptions.env")
		}
	}
	for _, g := range cluster.Groups {
		if slices.ContainsFunc(g.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == utils.CollectorContainerName }) {
			refuse(check.GroupName(g)+" has a container with the collector's name, "+utils.CollectorContainerName, "rename the container")
		}
	}
}

// storageVariables returns what the collector's storage needs: one variable out of each list.
func storageVariables(env map[string]corev1.EnvVar) [][]string {
	switch strings.ToUpper(env[utils.STORAGE_BACKEND].Value) {
	case "GCS":
		return [][]string{{utils.GCS_BUCKET}}
	case "S3":
		return [][]string{{utils.S3_REGION}}
	case "ALIYUNOSS":
		return [][]string{{utils.ALIYUN_BUCKET}, {utils.ALIYUN_ENDPOINT}, {utils.ALIYUN_REGION}}
	case "AZUREBLOB":
		switch strings.ToLower(strings.TrimSpace(env[utils.AZURE_STORAGE_AUTH_MODE].Value)) {
		case "connection_string":
			return [][]string{{utils.AZURE_STORAGE_CONNECTION_STRING}}
		case "workload_identity", "default":
			return [][]string{{utils.AZURE_STORAGE_ACCOUNT_URL}}
		}
		return [][]string{{utils.AZURE_STORAGE_CONNECTION_STRING, utils.AZURE_STORAGE_ACCOUNT_URL}}
	}
	return nil
}
