package why

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/quantity"
)

// Kueue gives its reasons only as text: for each pod set that it could not place, one or more for each flavor.
// That text is the only source for a tenant, who may not read ClusterQueues.
var (
	podSetHeading = regexp.MustCompile(`couldn't assign flavors to pod set ([^:\s]+): `)
	unusedQuota   = regexp.MustCompile(`insufficient unused quota (?:in cohort )?for (\S+) in flavor ([^,\s]+), (\S+) more needed`)
	// Older releases give the sum of the two requests.
	overCapacity = regexp.MustCompile(`insufficient quota for (\S+) in flavor ([^,\s]+), (?:` +
		`previously considered podsets requests \((\S+)\) \+ current podset request \((\S+)\) > maximum capacity \((\S+?)\)|` +
		`request > maximum capacity \((\S+) > (\S+?)\))`)
	unavailable = regexp.MustCompile(`resource (\S+) unavailable in ClusterQueue`)
	unsuited    = regexp.MustCompile(`flavor \S+ doesn't match node affinity|untolerated taint .*? in flavor [^,;\s]+`)
)

// podSetVerdict is what Kueue says of one pod set.
type podSetVerdict struct {
	name string
	// unused holds what is lacking now in the flavors that could hold the pod set, and capacity what the others lack for ever.
	unused, capacity []Shortage
	uncovered        string
	unsuited         bool
	// unread says that there is a further reason, which is none of those above.
	unread bool
}

// never reports whether no flavor could take the pod set, however much quota were free.
func (v *podSetVerdict) never() bool {
	return v.uncovered != "" || len(v.unused) == 0 && !v.unread && (len(v.capacity) > 0 || v.unsuited)
}

func parsePodSets(message string) []podSetVerdict {
	message, _, _ = strings.Cut(message, ". Pending the preemption")
	var verdicts []podSetVerdict
	reasons := podSetHeading.Split(message, -1)
	for i, heading := range podSetHeading.FindAllStringSubmatch(message, -1) {
		verdicts = append(verdicts, parseReasons(heading[1], reasons[i+1]))
	}
	return verdicts
}

func parseReasons(podSet, text string) podSetVerdict {
	v := podSetVerdict{name: podSet, unsuited: unsuited.MatchString(text)}
	for _, m := range overCapacity.FindAllStringSubmatch(text, -1) {
		needed := amount(cmp.Or(m[4], m[6]))
		needed.Add(amount(m[3]))
		needed.Sub(amount(cmp.Or(m[5], m[7])))
		v.capacity = append(v.capacity, Shortage{corev1.ResourceName(m[1]), m[2], needed})
	}
	for _, m := range unusedQuota.FindAllStringSubmatch(text, -1) {
		if !slices.ContainsFunc(v.capacity, func(s Shortage) bool { return s.Flavor == m[2] }) {
			v.unused = append(v.unused, Shortage{corev1.ResourceName(m[1]), m[2], amount(m[3])})
		}
	}
	if m := unavailable.FindStringSubmatch(text); m != nil {
		v.uncovered = m[1]
	}
	for _, known := range []*regexp.Regexp{overCapacity, unusedQuota, unavailable, unsuited} {
		text = known.ReplaceAllString(text, "")
	}
	v.unread = strings.Trim(text, ",;. ") != ""
	return v
}

// amount is zero for what is no quantity.
func amount(text string) resource.Quantity {
	parsed, _ := quantity.Parse(text)
	return parsed
}

// largest keeps the largest shortage of each resource in each flavor, since Kueue counts earlier pod sets into later ones.
func largest(short []Shortage) []Shortage {
	slices.SortFunc(short, func(a, b Shortage) int {
		return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource), quantity.Compare(b.Amount, a.Amount))
	})
	return slices.CompactFunc(short, func(a, b Shortage) bool { return a.Flavor == b.Flavor && a.Resource == b.Resource })
}
