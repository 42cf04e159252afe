package pod

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
)

// extendedResource reports whether a resource comes from outside Kubernetes, as GPUs do.
func extendedResource(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func hugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func neverShared(name corev1.ResourceName) bool { return extendedResource(name) || hugePages(name) }

// asStored rounds an amount up to thousandths, as the API server does before it validates.
func asStored(amount resource.Quantity) resource.Quantity {
	amount = amount.DeepCopy()
	amount.RoundUp(resource.Milli)
	return amount
}

// compareAmounts compares a request with its limit. It works on copies, since Cmp may change a quantity's form.
func compareAmounts(request, limit resource.Quantity) int {
	if request.Cmp(limit) == 0 {
		return 0
	}
	request = asStored(request)
	return request.Cmp(asStored(limit))
}

func amountText(amount resource.Quantity) string { return amount.String() }

func (k podContainer) resourcePath(list string, name corev1.ResourceName) finding.Path {
	return k.at.Child("resources").Child(list).Field().Key(string(name))
}

var podRequestAboveLimit = check.Rule{
	ID:       "pod-request-above-limit",
	Severity: finding.Error,
	Summary:  "A container requests more of a resource than its limit.",
	Check:    forEachContainer(podCheck.requestsWithinLimits),
}

func (c podCheck) requestsWithinLimits(k podContainer) {
	for name, request := range k.Resources.Requests {
		if limit, ok := k.Resources.Limits[name]; ok && !neverShared(name) && limit.Sign() >= 0 && compareAmounts(request, limit) > 0 {
			c.Invalid(k.resourcePath("requests", name), "the request for "+check.Quote(name)+" is above its limit").
				Fix("lower the request to %s, or raise the limit to %s", amountText(limit), amountText(request))
		}
	}
}

var podRequestUnequalLimit = check.Rule{
	ID:       "pod-request-unequal-limit",
	Severity: finding.Error,
	Summary:  "A request for GPUs, another extended resource or huge pages has no equal limit.",
	Check:    forEachContainer(podCheck.requestsEqualLimits),
}

func (c podCheck) requestsEqualLimits(k podContainer) {
	for name, request := range k.Resources.Requests {
		if !neverShared(name) {
			continue
		}
		if limit, ok := k.Resources.Limits[name]; !ok {
			c.Invalid(k.resourcePath("requests", name), check.Quote(name)+" cannot be overcommitted, but is requested without a limit").
				Fix("put the same amount, %s, under limits", amountText(request))
		} else if compareAmounts(request, limit) != 0 {
			c.Invalid(k.resourcePath("requests", name), check.Quote(name)+" cannot be overcommitted, but its request differs from its limit").
				Fix("make both %s, or leave out the request", amountText(limit))
		}
	}
}

var podResourceInvalid = check.Rule{
	ID:       "pod-resource-invalid",
	Severity: finding.Error,
	Summary:  "A resource has an unknown name or an amount that Kubernetes refuses, such as half a GPU.",
	Check:    forEachContainer(podCheck.resources),
}

func (c podCheck) resources(k podContainer) {
	var pages, basics bool
	count := func(name corev1.ResourceName) {
		pages, basics = pages || hugePages(name), basics || name == corev1.ResourceCPU || name == corev1.ResourceMemory
	}
	for name, limit := range k.Resources.Limits {
		count(name)
		c.resource(k, "limits", name, limit)
	}
	for name, request := range k.Resources.Requests {
		count(name)
		// A request that repeats a faulty limit is the same fault.
		if limit, ok := k.Resources.Limits[name]; !ok || validResourceName(name) && request.Cmp(limit) != 0 {
			c.resource(k, "requests", name, request)
		}
	}
	if pages && !basics {
		// A LimitRange can supply them.
		c.Invalid(k.at.Child("resources").Field(), "the container has huge pages but no cpu or memory").Fix("request cpu or memory too").WarnIf(true)
	}
	c.resourceClaims(k)
}

var containerResources = []string{"cpu", "memory", "ephemeral-storage"}

func validResourceName(name corev1.ResourceName) bool {
	switch text := string(name); {
	case extendedResource(name):
		const quotaPrefix = corev1.DefaultResourceRequestsPrefix
		return kubename.Qualified(text) && !strings.HasPrefix(text, quotaPrefix) && strings.IndexByte(text, '/') <= 253-len(quotaPrefix)
	case hugePages(name) || strings.Contains(text, "/"):
		return kubename.Qualified(text)
	default:
		return slices.Contains(containerResources, text)
	}
}

func (c podCheck) resource(k podContainer, list string, name corev1.ResourceName, amount resource.Quantity) {
	switch {
	case !validResourceName(name):
		n := c.Invalid(k.resourcePath(list, name), check.Quote(name)+" is not a resource that a container can ask for").
			Fix("use cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu")
		// Whoever writes gpu or tpu does not mean cpu.
		if nearest := suggest.Nearest(string(name), slices.Values(containerResources)); nearest != "" && (nearest != "cpu" || name[0]|0x20 == 'c') {
			n.Fix("did you mean %s?", check.Quote(nearest))
		}
	case amount.Sign() < 0:
		c.Invalid(k.resourcePath(list, name), "the amount of "+check.Quote(name)+" is negative").Fix("use zero or more")
	case extendedResource(name) && !wholeAmount(amount):
		c.Invalid(k.resourcePath(list, name), "the amount of "+check.Quote(name)+" is not a whole number").
			Fix("ask for whole devices, not %s; Ray's tasks can still share one", amountText(amount))
	case hugePages(name) && !wholePages(name, amount):
		c.Invalid(k.resourcePath(list, name), "the amount of "+check.Quote(name)+" is not a whole number of pages").
			Fix("name a page size, as in hugepages-2Mi, and ask for a multiple of it")
	}
}

func wholeAmount(amount resource.Quantity) bool {
	amount = asStored(amount)
	return amount.MilliValue()%1000 == 0
}

func wholePages(name corev1.ResourceName, amount resource.Quantity) bool {
	size, err := quantity.Parse(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	return err == nil && size.Value() > 0 && wholeAmount(size) && amount.Value()%size.Value() == 0
}

// resourceClaim only warns, for the same reason as resourceClaims.
func (c podCheck) resourceClaim(at *fieldpath.Path, claim corev1.PodResourceClaim) {
	if (claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil) {
		c.Invalid(at.Field(), "resource claim "+check.Quote(claim.Name)+" does not have exactly one source").
			Fix("give it either resourceClaimName or resourceClaimTemplateName").WarnIf(true)
	} else if source := *cmp.Or(claim.ResourceClaimName, claim.ResourceClaimTemplateName); !kubename.Subdomain(source) {
		c.InvalidName(at.Field(), source, "name of a claim or its template", kubename.SubdomainForm).WarnIf(true)
	}
}

// resourceClaims only warns, since an API server without dynamic resource allocation drops the fields.
func (c podCheck) resourceClaims(k podContainer) {
	const mostClaims = 64 // It keeps the search linear, far above real use.
	claims := c.pod.Spec.ResourceClaims
	for i, claim := range k.Resources.Claims {
		if len(claims) <= mostClaims && !slices.ContainsFunc(claims, func(c corev1.PodResourceClaim) bool { return c.Name == claim.Name }) {
			c.Invalid(k.at.Item("resources.claims", i).Child("name").Field(), "the pod has no resource claim named "+check.Quote(claim.Name)).
				Fix("add it to the pod's resourceClaims").WarnIf(true)
		}
	}
}
