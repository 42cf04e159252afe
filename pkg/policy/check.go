package policy

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/celrule"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/rayversion"
)

// featureGates are those of the pinned KubeRay release.
var featureGates = []string{
	string(features.GCSFaultToleranceActivePassiveHead), string(features.GCSFaultToleranceEmbeddedStorage),
	string(features.KubernetesWAS), string(features.NodeLabelDelivery), string(features.RayClusterHistoryServer),
	string(features.RayClusterMTLS), string(features.RayClusterNetworkPolicy), string(features.RayClusterStatusConditions),
	string(features.RayCronJob), string(features.RayJobDeletionPolicy), string(features.RayMultiHostIndexing),
	string(features.RayNodeEventForwarder), string(features.RayServiceIncrementalUpgrade), string(features.SidecarSubmitterRestart),
}

// check reports the values that have the right type but make no sense.
func (r *reader) check(p *Policy) {
	oneOf(r, "apiVersion", p.APIVersion, "raygate.io/v1")
	oneOf(r, "kind", p.Kind, "Policy")
	builtIn := r.ruleIDs
	r.checkCustomRules("custom", p.Custom, builtIn)
	for i, o := range p.Overrides {
		r.checkCustomRules(finding.Path("overrides").Index(i).Child("custom"), o.Custom, builtIn)
	}
	r.checkScoped("", &p.Scoped)
	r.checkRuleIDs("allowIgnore", p.AllowIgnore)
	r.checkImages("", p.Ray, p.Images)
	r.checkRelease("kuberay.version", platform.KubeRay, p.KubeRay.Version)
	for gate := range p.KubeRay.FeatureGates {
		if !slices.Contains(featureGates, gate) {
			r.fail(finding.Path("kuberay.featureGates").Key(gate), "unknown feature gate%s", didYouMean(gate, featureGates))
		}
	}
	for i, account := range p.KubeRay.OperatorAccounts {
		if namespace, name, ok := strings.Cut(account, "/"); ok && !strings.Contains(account, ":") {
			p.KubeRay.OperatorAccounts[i] = "system:serviceaccount:" + namespace + ":" + name
		}
	}
	for i := range p.Overrides {
		p.Overrides[i].index = i
		r.checkOverride(finding.Path("overrides").Index(i), &p.Overrides[i])
	}
	for i, e := range p.Exceptions {
		r.checkException(finding.Path("exceptions").Index(i), e, p)
	}
}

func (r *reader) checkScoped(at finding.Path, s *Scoped) {
	oneOf(r, at.Child("mode"), s.Mode, Enforce, Warn, Audit)
	oneOf(r, at.Child("kueue.whenNoQueue"), s.Kueue.WhenNoQueue, Skip, Fallback, Deny)
	oneOf(r, at.Child("scheduledJobs"), s.ScheduledJobs, ActionLog, ActionDeny)
	for id, severity := range s.Rules {
		r.checkRuleID(at.Child("rules").Key(id), id)
		oneOf(r, at.Child("rules").Key(id), severity, finding.Error, finding.Warning, finding.Ignore)
	}
	if n := s.Kueue.MaxPodSets; n != nil && *n < 1 {
		r.fail(at.Child("kueue.maxPodSets"), "must be at least 1")
	}
	if r.written(at.Child("kueue.fallbackQueue")) {
		r.checkQueue(at.Child("kueue.fallbackQueue"), s.Kueue.FallbackQueue)
	}
	for namespace, queue := range s.Kueue.Queues {
		r.checkQueue(at.Child("kueue.queues").Key(namespace), queue)
		if !kubename.DNSLabel(namespace) {
			r.fail(at.Child("kueue.queues").Key(namespace), "the key is not a namespace's name; for a pattern, use overrides")
		}
	}
	if image := s.Defaults.SubmitterImage; image != "" {
		if _, err := rayversion.ParseImage(image); err != nil {
			r.fail(at.Child("defaults.submitterImage"), "%s is not an image reference", finding.Quote(image))
		}
	}
	r.checkKueueSetUp(at.Child("kueue"), s.Kueue)
	r.checkLimits(at.Child("limits"), s.Limits)
	r.checkCluster(at.Child("cluster"), s.Cluster)
}

func (r *reader) checkCluster(at finding.Path, c Cluster) {
	oneOf(r, at.Child("severity"), c.Severity, finding.Warning, finding.Error)
	for i, pool := range c.NodePools {
		at := at.Child("nodePools").Index(i)
		if pool.Name == "" || pool.Allocatable.Cpu().Sign() <= 0 || pool.Allocatable.Memory().Sign() <= 0 {
			r.fail(at, "a pool needs a name, and the allocatable cpu and memory of one node")
		}
		if pool.MaxNodes < 0 {
			r.fail(at.Child("maxNodes"), "must not be negative")
		}
		for j, taint := range pool.Taints {
			if taint.Key == "" || taint.Effect != corev1.TaintEffectNoSchedule && taint.Effect != corev1.TaintEffectNoExecute {
				r.fail(at.Child("taints").Index(j), "a taint needs a key, and the effect NoSchedule or NoExecute")
			}
		}
	}
}

func (r *reader) checkRelease(at finding.Path, product platform.Product, version string) {
	if _, err := product.Parse(version); err != nil && version != "" {
		r.fail(at, "%v", err)
	}
}

func (r *reader) checkKueueSetUp(at finding.Path, k Kueue) {
	r.checkRelease(at.Child("version"), platform.Kueue, k.Version)
	if _, err := metav1.LabelSelectorAsSelector(k.ManagedJobsNamespaceSelector); err != nil {
		r.fail(at.Child("managedJobsNamespaceSelector"), "%v", err)
	}
	// A slip in a Ray kind's name would leave that kind unqueued.
	rayKinds := []string{"ray.io/rayjob", "ray.io/raycluster", "ray.io/rayservice"}
	for i, name := range k.Integrations {
		if strings.HasPrefix(strings.ToLower(name), "ray") && !slices.Contains(rayKinds, name) {
			r.fail(at.Child("integrations").Index(i), "must be one of %s", strings.Join(rayKinds, ", "))
		}
	}
}

func (r *reader) checkQueue(at finding.Path, name string) {
	if !kueue.ValidQueueName(name) {
		r.fail(at, "%s is not a queue name: lower-case letters, digits, '-' and '.', at most 63", finding.Quote(name))
	}
}

func (r *reader) checkImages(at finding.Path, ray Ray, images Images) {
	for ref, version := range ray.Images {
		if !rayversion.Parse(version).Known() {
			r.fail(at.Child("ray.images").Key(ref), "%s is not a Ray version such as 2.46.0", finding.Quote(version))
		}
	}
	for i, registry := range images.AllowedRegistries {
		r.checkRegistry(at.Child("images.allowedRegistries").Index(i), registry)
	}
}

func (r *reader) checkRegistry(at finding.Path, registry string) {
	repository := strings.TrimSuffix(registry, "/") + "/a/b"
	if image, err := rayversion.ParseImage(repository); err != nil {
		r.fail(at, "%s is not a host with an optional path; leave out any scheme, tag or wildcard", finding.Quote(registry))
	} else if image.Name != repository {
		r.fail(at, "%s would match no image; write %q", finding.Quote(registry), strings.TrimSuffix(image.Name, "/a/b"))
	}
}

// checkCustomRules lets the rules of one list have the ids of those in another, which they replace.
func (r *reader) checkCustomRules(at finding.Path, rules []Custom, builtIn []string) {
	taken := slices.Clone(builtIn)
	for i := range rules {
		r.checkCustom(at.Index(i), &rules[i], taken)
		taken = append(taken, rules[i].ID)
	}
}

func (r *reader) checkCustom(at finding.Path, c *Custom, taken []string) {
	r.require(at.Child("message"), c.Message)
	oneOf(r, at.Child("severity"), c.Severity, finding.Error, finding.Warning, finding.Ignore)
	oneOf(r, at.Child("onError"), c.OnError, ActionWarn, ActionDeny)
	c.Severity = cmp.Or(c.Severity, finding.Error)
	if kebab, _ := regexp.MatchString(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`, c.ID); !kebab || len(c.ID) > 63 {
		r.fail(at.Child("id"), "%s is not a kebab-case id of at most 63 characters", finding.Quote(c.ID))
	} else if slices.Contains(taken, c.ID) {
		r.fail(at.Child("id"), "there is already a rule %q", c.ID)
	}
	r.ruleIDs = append(slices.Clip(r.ruleIDs), c.ID)
	locate := func(line int, err error) fault {
		node := r.locator.Find(at.Child("expression")).Node()
		if node.Style&yaml.LiteralStyle == 0 {
			line = 0
		}
		return fault{node.Line + line, fmt.Sprintf("%s: %v", at.Child("expression"), err)}
	}
	if line, err := c.compile(); err != nil {
		r.faults = append(r.faults, locate(line, err))
	} else if line, err := celrule.UnknownField(c.Expression); err != nil {
		r.slips = append(r.slips, locate(line, err).String())
	}
}

func (r *reader) checkRuleIDs(at finding.Path, ids []string) {
	for i, id := range ids {
		r.checkRuleID(at.Index(i), id)
	}
}

func (r *reader) checkRuleID(at finding.Path, id string) {
	if !slices.Contains(r.ruleIDs, id) {
		r.fail(at, "unknown rule id %s%s", finding.Quote(id), didYouMean(id, r.ruleIDs))
	}
}

func (r *reader) checkPattern(at finding.Path, pattern string) {
	if _, err := path.Match(pattern, ""); err != nil {
		r.fail(at, "%s is not a pattern such as team-*", finding.Quote(pattern))
	}
}

func (r *reader) require(at finding.Path, value string) {
	if strings.TrimSpace(value) == "" {
		r.fail(at, "must not be empty")
	}
}

func (r *reader) written(at finding.Path) bool {
	place := r.locator.Find(at)
	return place.Missing == 0 && place.Value.Tag != "!!null"
}

func oneOf[T ~string](r *reader, at finding.Path, value T, allowed ...T) {
	if r.written(at) && !slices.Contains(allowed, value) {
		r.fail(at, "%s is not one of %v", finding.Quote(string(value)), allowed)
	}
}
