package policy

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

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
	"raygate.io/raygate/pkg/workload"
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
	for i := range p.Custom {
		r.checkCustom(finding.Path("custom").Index(i), &p.Custom[i])
	}
	r.checkScoped("", &p.Scoped)
	r.checkRuleIDs("allowIgnore", p.AllowIgnore)
	for ref, version := range p.Ray.Images {
		if !rayversion.Parse(version).Known() {
			r.fail(finding.Path("ray.images").Key(ref), "%s is not a Ray version such as 2.46.0", finding.Quote(version))
		}
	}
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
	for i, registry := range p.Images.AllowedRegistries {
		r.checkRegistry(finding.Path("images.allowedRegistries").Index(i), registry)
	}
	for i := range p.Overrides {
		r.checkOverride(finding.Path("overrides").Index(i), &p.Overrides[i])
	}
	for i, e := range p.Exceptions {
		r.checkException(finding.Path("exceptions").Index(i), e)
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

func (r *reader) checkLimits(at finding.Path, l Limits) {
	for key, limit := range map[string]*int64{
		"maxWorkers": l.MaxWorkers, "maxWorkerGroups": l.MaxWorkerGroups, "maxActiveDeadlineSeconds": l.MaxActiveDeadlineSeconds,
		"maxTTLSecondsAfterFinished": l.MaxTTLSecondsAfterFinished,
	} {
		if limit != nil && *limit < 0 {
			r.fail(at.Child(key), "must not be negative")
		}
	}
	for name, amount := range l.MaxResources {
		if amount.Sign() < 0 {
			r.fail(at.Child("maxResources").Key(string(name)), "must not be negative")
		}
		if _, err := path.Match(string(name), ""); err != nil {
			r.fail(at.Child("maxResources").Key(string(name)), "is not a resource name or a pattern")
		}
	}
	for i, label := range l.RequiredLabels {
		if !kubename.Qualified(label) {
			r.fail(at.Child("requiredLabels").Index(i), "%s is not a label key", finding.Quote(label))
		}
	}
}

func (r *reader) checkQueue(at finding.Path, name string) {
	if !kueue.ValidQueueName(name) {
		r.fail(at, "%s is not a queue name: lower-case letters, digits, '-' and '.', at most 63", finding.Quote(name))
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

func (r *reader) checkOverride(at finding.Path, o *Override) {
	if len(o.Namespaces) == 0 {
		r.fail(at.Child("namespaces"), "name at least one namespace or pattern")
	}
	for i, pattern := range o.Namespaces {
		r.checkPattern(at.Child("namespaces").Index(i), pattern)
		r.require(at.Child("namespaces").Index(i), pattern)
	}
	r.checkScoped(at, &o.Scoped)
}

func (r *reader) checkException(at finding.Path, e Exception) {
	r.checkRuleIDs(at.Child("rules"), e.Rules)
	r.require(at.Child("reason"), e.Reason)
	if len(e.Rules) == 0 {
		r.fail(at.Child("rules"), "name at least one rule")
	}
	if len(e.Objects) == 0 {
		r.fail(at.Child("objects"), "name at least one object, by kind, namespace or name")
	}
	for i, o := range e.Objects {
		at := at.Child("objects").Index(i)
		if o == (Object{}) {
			r.fail(at, `give a kind, a namespace or a name; "*" matches all`)
		}
		oneOf(r, at.Child("kind"), o.Kind, workload.RayCluster, workload.RayJob, workload.RayService, workload.RayCronJob)
		r.checkPattern(at.Child("namespace"), o.Namespace)
		r.checkPattern(at.Child("name"), o.Name)
	}
	if _, err := time.Parse(time.DateOnly, e.Expires); err != nil && e.Expires != "" {
		r.fail(at.Child("expires"), "%s is not a date such as 2030-01-31", finding.Quote(e.Expires))
	}
}

func (r *reader) checkCustom(at finding.Path, c *Custom) {
	r.require(at.Child("message"), c.Message)
	oneOf(r, at.Child("severity"), c.Severity, finding.Error, finding.Warning, finding.Ignore)
	oneOf(r, at.Child("onError"), c.OnError, ActionWarn, ActionDeny)
	c.Severity = cmp.Or(c.Severity, finding.Error)
	if kebab, _ := regexp.MatchString(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`, c.ID); !kebab || len(c.ID) > 63 {
		r.fail(at.Child("id"), "%s is not a kebab-case id of at most 63 characters", finding.Quote(c.ID))
	} else if slices.Contains(r.ruleIDs, c.ID) {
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
