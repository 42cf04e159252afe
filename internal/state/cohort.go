package state

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/pkg/kueue"
)

// Lenders returns the other ClusterQueues and the Cohorts in a queue's cohort tree.
func (s *Snapshot) Lenders(queue *kueue.ClusterQueue) []*kueue.Quotas {
	var lenders []*kueue.Quotas
	for name, quotas := range s.members(s.rootCohort(queue.Cohort)) {
		if name == "" || name != queue.Name {
			lenders = append(lenders, quotas)
		}
	}
	return lenders
}

// Ceiling is queue.Ceiling with all the queue's lenders, for a ClusterQueue of this snapshot. A cohort tree is
// added up once for all its queues, so the time does not grow with their number.
func (s *Snapshot) Ceiling(queue *kueue.ClusterQueue, flavor kueueapi.ResourceFlavorReference, name corev1.ResourceName) resource.Quantity {
	own := queue.Quota(flavor, name)
	if own == nil || queue.Cohort == "" {
		return queue.Ceiling(flavor, name, nil)
	}
	others := s.lendable(s.rootCohort(queue.Cohort))[flavorResource{flavor, name}].DeepCopy()
	others.Sub(lends(own))
	lender := &kueue.Quotas{Groups: []kueueapi.ResourceGroup{{Flavors: []kueueapi.FlavorQuotas{
		{Name: flavor, Resources: []kueueapi.ResourceQuota{{Name: name, NominalQuota: others}}},
	}}}}
	return queue.Ceiling(flavor, name, []*kueue.Quotas{lender})
}

type flavorResource struct {
	flavor kueueapi.ResourceFlavorReference
	name   corev1.ResourceName
}

// cohortSums is what a tree can lend, with the Cohorts as they were when it was added up.
type cohortSums struct {
	cohorts *table
	amounts map[flavorResource]resource.Quantity
}

// lendable returns what all the members of a cohort tree can lend.
func (s *Snapshot) lendable(root string) map[flavorResource]resource.Quantity {
	derived, cohorts := &s.tables[ClusterQueues.Descriptor].derived, s.tables[Cohorts.Descriptor]
	if sums, ok := derived.Load(root); ok && sums.(cohortSums).cohorts == cohorts {
		return sums.(cohortSums).amounts
	}
	amounts := map[flavorResource]resource.Quantity{}
	for _, quotas := range s.members(root) {
		for _, group := range quotas.Groups {
			for _, flavor := range group.Flavors {
				for i := range flavor.Resources {
					key := flavorResource{flavor.Name, flavor.Resources[i].Name}
					sum := amounts[key]
					sum.Add(lends(&flavor.Resources[i]))
					amounts[key] = sum
				}
			}
		}
	}
	derived.Store(root, cohortSums{cohorts, amounts})
	return amounts
}

// lends works on copies: comparing quantities may write to them, and queues are shared between requests.
func lends(quota *kueueapi.ResourceQuota) resource.Quantity {
	amount := quota.NominalQuota.DeepCopy()
	if limit := quota.LendingLimit; limit != nil && amount.Cmp(limit.DeepCopy()) > 0 {
		return limit.DeepCopy()
	}
	return amount
}

// members yields the ClusterQueues of a cohort tree with their names, and its Cohorts without.
func (s *Snapshot) members(root string) iter.Seq2[string, *kueue.Quotas] {
	return func(yield func(string, *kueue.Quotas) bool) {
		for tree := []string{root}; len(tree) > 0; tree = tree[1:] {
			if cohort, _ := Cohorts.Get(s, "", tree[0]); cohort != nil && !yield("", cohort) {
				return
			}
			for name, queue := range ClusterQueues.Indexed(s, "", tree[0]) {
				if !yield(name, &queue.Quotas) {
					return
				}
			}
			for child := range Cohorts.Indexed(s, "", tree[0]) {
				// Each Cohort has one parent, so only the root can be met twice.
				if child != root {
					tree = append(tree, child)
				}
			}
		}
	}
}

// rootCohort follows a cohort's parents. Where they form a cycle, it stops at the first one that it meets again.
func (s *Snapshot) rootCohort(name string) string {
	for seen := map[string]bool{}; !seen[name]; {
		seen[name] = true
		if cohort, _ := Cohorts.Get(s, "", name); cohort != nil && cohort.Cohort != "" {
			name = cohort.Cohort
		}
	}
	return name
}
