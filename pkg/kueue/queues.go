package kueue

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// LocalQueue holds the fields of a LocalQueue that raygate reads.
type LocalQueue struct {
	ClusterQueue string
	Stopped      bool
	// Default says that it carries DefaultQueueAnnotation.
	Default bool
}

// Quotas is what a ClusterQueue or a Cohort brings to its cohort.
type Quotas struct {
	// Cohort is a ClusterQueue's cohort, or a Cohort's parent.
	Cohort string
	Groups []kueueapi.ResourceGroup
}

// ClusterQueue holds the fields of a ClusterQueue that raygate reads.
type ClusterQueue struct {
	Name string
	Quotas
	Stopped    bool
	Namespaces labels.Selector
}

// Quota returns the quota of one resource in one flavor, or nil.
func (q *Quotas) Quota(flavor kueueapi.ResourceFlavorReference, name corev1.ResourceName) *kueueapi.ResourceQuota {
	for _, group := range q.Groups {
		for _, f := range group.Flavors {
			for i := range f.Resources {
				if f.Name == flavor && f.Resources[i].Name == name {
					return &f.Resources[i]
				}
			}
		}
	}
	return nil
}

// Ceiling returns the most of a resource in a flavor that the queue could ever use: its own quota, and what
// the lenders could lend within its borrowing limit. Limits between nested cohorts are left out, so the true
// figure may be lower, but never higher.
func (q *ClusterQueue) Ceiling(flavor kueueapi.ResourceFlavorReference, name corev1.ResourceName, lenders []*Quotas) resource.Quantity {
	own := q.Quota(flavor, name)
	if own == nil {
		return resource.Quantity{}
	}
	var borrowed resource.Quantity
	for _, lender := range lenders {
		if quota := lender.Quota(flavor, name); quota != nil {
			borrowed.Add(capped(quota.NominalQuota, quota.LendingLimit))
		}
	}
	total := own.NominalQuota.DeepCopy()
	total.Add(capped(borrowed, own.BorrowingLimit))
	return total
}

// capped works on copies: comparing quantities may write to them, and queues are shared between requests.
func capped(amount resource.Quantity, limit *resource.Quantity) resource.Quantity {
	amount = amount.DeepCopy()
	if limit != nil && amount.Cmp(limit.DeepCopy()) > 0 {
		return limit.DeepCopy()
	}
	return amount
}
