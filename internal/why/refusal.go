package why

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/state"
)

// refusal is the diagnosis for an event which says that the API server refused something other than a pod.
func (q *inquiry) refusal(what string, e *event) *Diagnosis {
	d := diagnose(Blocked, childRefused, "KubeRay cannot create %s", what).sawEvent(e).fix("correct what the API server names")
	switch {
	case strings.Contains(e.Reason, "ServiceAccount"):
		return d.because(q.finding("", "missing-service-account"))
	case strings.Contains(e.Reason, "Service"):
		return d.because(q.failure("", "ports-", "service-", "name-"))
	case strings.Contains(e.Reason, "Submitter"):
		r := q.submitterRole()
		return d.at(r.scope).because(q.failure(r.scope, "submitter-", "pod-"))
	}
	return d
}

// podRefusals holds, for a part of the API server's message, what refuses the pod and the rules that predict it.
var podRefusals = []struct {
	part, who, field, fix string
	rules                 []string
}{
	{"violates PodSecurity", "the namespace's Pod Security level refuses", "securityContext", "set the security contexts that the level asks for", []string{"namespace-pod-security"}},
	{"error looking up service account", "a missing ServiceAccount stops", "serviceAccountName", "create the ServiceAccount, or correct its name", []string{"missing-service-account"}},
	{"no PriorityClass", "a missing PriorityClass stops", "priorityClassName", "name a PriorityClass that exists", []string{"missing-class"}},
	{"pod rejected: RuntimeClass", "a missing RuntimeClass stops", "runtimeClassName", "name a RuntimeClass that exists", []string{"missing-class"}},
	{"failed quota", "a ResourceQuota refuses", "containers[0].resources", "set the requests and limits that the quota counts", []string{"namespace-quota-unspecified"}},
	{" usage per ", "a LimitRange refuses", "containers[0].resources", "set resources within the range", []string{"namespace-limit-range"}},
	{"limit to request ratio", "a LimitRange refuses", "containers[0].resources", "set resources within the range", []string{"namespace-limit-range"}},
	{" is invalid", "the API server's validation refuses", "", "correct what the API server names", []string{"pod-", "group-name-invalid", "namespace-limit-range"}},
	{"failed calling webhook", "an admission webhook that does not answer stops", "", "have the webhook repaired", nil},
	{"denied", "an admission policy of the cluster refuses", "", "do what the policy asks, or ask its owners", nil},
}

// podRefusal is the diagnosis for the API server's answer to the creation of a pod.
func (q *inquiry) podRefusal(r role, source, message string) *Diagnosis {
	if match := exceededQuota.FindStringSubmatch(message); match != nil {
		return q.overResourceQuota(r, match, Evidence{source, message})
	}
	for _, known := range podRefusals {
		if strings.Contains(message, known.part) {
			d := diagnose(Blocked, podRefused, "%s the pods of %s", known.who, r.name).at(r.scope).fix("%s", known.fix).saw(source, message)
			if known.field != "" {
				d.at(r.field(known.field))
			}
			return d.because(q.finding(r.scope, known.rules...))
		}
	}
	return diagnose(Unknown, podRefused, "the pods of %s could not be created", r.name).at(r.scope).saw(source, message)
}

var exceededQuota = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (\S+), used: (\S+), limited: (\S+)`)

// overResourceQuota tells a ResourceQuota that others have filled from one that is too small. The API server speaks
// of one pod; a rule adds up all of them.
func (q *inquiry) overResourceQuota(r role, match []string, evidence Evidence) *Diagnosis {
	name, requested, used, limited := match[1], amounts(match[2]), amounts(match[3]), amounts(match[4])
	never := func() *Diagnosis {
		return diagnose(Blocked, namespaceQuota, "ResourceQuota %q can never hold all its pods", name).at(r.rayField("resources")).
			fix("ask for less, or have the quota raised").saw(evidence.Source, evidence.Text)
	}
	if f := q.findingNamed("namespace-quota"); f != nil || len(quantity.Exceeding(requested, limited)) > 0 {
		return never().because(f)
	}
	var short []Shortage
	for resource, amount := range ordered.Entries(requested) {
		amount.Add(used[resource])
		amount.Sub(limited[resource])
		short = append(short, Shortage{Resource: resource, Amount: amount})
	}
	d := diagnose(Waiting, namespaceQuota, "ResourceQuota %q is short of %s for the next pod of %s", name, shortText(short), r.name).
		at(r.rayField("resources")).fix("wait for other pods in the namespace to end, or ask for less").saw(evidence.Source, evidence.Text)
	if d.Short = short; !state.ResourceQuotas.Complete(q.cluster(), q.object.Namespace) {
		d.saw("raygate", "without the ResourceQuota, it cannot tell whether all the pods would ever fit")
	}
	return d
}

// amounts reads "cpu=1,memory=4Gi".
func amounts(text string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		if amount, err := quantity.Parse(value); err == nil {
			list[corev1.ResourceName(name)] = amount
		}
	}
	return list
}

func shortText(short []Shortage) string {
	parts := make([]string, len(short))
	for i, s := range short {
		if parts[i] = fmt.Sprintf("%s %s", &s.Amount, s.Resource); s.Flavor != "" && (i == len(short)-1 || short[i+1].Flavor != s.Flavor) {
			parts[i] += fmt.Sprintf(" in flavor %q", s.Flavor)
		}
	}
	return strings.Join(parts, ", ")
}
