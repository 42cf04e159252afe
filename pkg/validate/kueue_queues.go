package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
)

// These rules need the queues in view. Queues change, so all are warnings.

func (c *check) queuesInView() bool {
	_, known := c.Store.LocalQueue("", "")
	return known && queued(c)
}

func (c *check) localQueue() *kueue.LocalQueue {
	local, _ := c.Store.LocalQueue(c.Meta.Namespace, c.queueLabel)
	return local
}

// clusterQueue returns the ClusterQueue behind the object's queue, and its name.
func (c *check) clusterQueue() (*kueue.ClusterQueue, string) {
	queue := c.queue.get(func() namedQueue {
		local := c.localQueue()
		if local == nil {
			return namedQueue{}
		}
		queue, _ := c.Store.ClusterQueue(local.ClusterQueue)
		return namedQueue{queue, local.ClusterQueue}
	})
	return queue.ClusterQueue, queue.name
}

type namedQueue struct {
	*kueue.ClusterQueue
	name string
}

func inClusterQueue(c *check) bool {
	queue, _ := c.clusterQueue()
	return queue != nil && queued(c)
}

// requested returns the pod sets that have pods.
func (c *check) requested() []kueue.PodSet {
	return c.podSets.get(func() []kueue.PodSet {
		return slices.DeleteFunc(kueue.PodSets(c.Workload), func(set kueue.PodSet) bool { return set.Count == 0 })
	})
}

func queueMissing(c *check) {
	for _, kind := range []inventory.Kind{inventory.LocalQueue, inventory.ClusterQueue, inventory.ResourceFlavor} {
		if c.Store.Fault(kind) != nil {
			c.lookupFault(c.queuePath(), kind)
		}
	}
	local := c.localQueue()
	if local == nil {
		if c.queuesInView() && kueue.ValidQueueName(c.queueLabel) {
			c.underQueue(c.queuePath(), "there is no LocalQueue %s in namespace %s, so the object stays suspended", q(c.queueLabel), q(c.Meta.Namespace)).
				fix("name one of the namespace's LocalQueues, or create this one")
		}
	} else if queue, known := c.Store.ClusterQueue(local.ClusterQueue); known && queue == nil {
		c.underQueue(c.queuePath(), "LocalQueue %s points to ClusterQueue %s, which does not exist, so the object stays suspended", q(c.queueLabel), q(local.ClusterQueue)).
			fix("use another queue, or create the ClusterQueue")
	}
}

func queueStopped(c *check) {
	stopped := func(kind inventory.Kind, name string) {
		c.underQueue(c.queuePath(), "%s %s is stopped, so it admits nothing", kind, q(name)).fix("use another queue, or have its stopPolicy set to None")
	}
	if local := c.localQueue(); local != nil && local.Stopped {
		stopped(inventory.LocalQueue, c.queueLabel)
	}
	if queue, name := c.clusterQueue(); queue != nil && queue.Stopped {
		stopped(inventory.ClusterQueue, name)
	}
}

func flavorMissing(c *check) {
	queue, name := c.clusterQueue()
	for _, group := range queue.Groups {
		for _, flavor := range group.Flavors {
			if c.Store.FlavorMissing(string(flavor.Name)) {
				c.underQueue(c.queuePath(), "ClusterQueue %s names ResourceFlavor %s, which does not exist, so it admits nothing", q(name), q(flavor.Name)).
					fix("create the flavor, or correct its name in the ClusterQueue")
			}
		}
	}
}

func namespaceNotSelected(c *check) {
	queue, name := c.clusterQueue()
	set, _ := c.Store.NamespaceLabels(c.Meta.Namespace)
	if set == nil {
		// Of a namespace that is not in view, only the label with its name is known.
		set = &labels.Set{corev1.LabelMetadataName: c.Meta.Namespace}
		requirements, _ := queue.Namespaces.Requirements()
		if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName }) {
			return
		}
	}
	if !queue.Namespaces.Matches(*set) {
		c.underQueue(c.queuePath(), "ClusterQueue %s does not select namespace %s, so the object stays suspended", q(name), q(c.Meta.Namespace)).
			fix("label the namespace to match its namespaceSelector; {} selects all, and no selector selects none")
	}
}

func resourceNotCovered(c *check) {
	queue, queueName := c.clusterQueue()
	for _, set := range c.requested() {
		for name, amount := range sorted(set.Requests) {
			covers := func(group kueueapi.ResourceGroup) bool { return slices.Contains(group.CoveredResources, name) }
			if !amount.IsZero() && !slices.ContainsFunc(queue.Groups, covers) {
				c.underQueue(set.Field, "ClusterQueue %s does not cover %s, so the object gets no flavor and stays suspended", q(queueName), q(name)).
					fix("remove the request, or have the resource added to the queue")
			}
		}
	}
}

// Each pod set takes all the resources of a resource group from one flavor; different pod sets may use different ones.
func overQuota(c *check) {
	queue, name := c.clusterQueue()
	lenders := c.Store.Lenders(queue)
	sets := c.requested()
	demands, total := make([]corev1.ResourceList, len(sets)), corev1.ResourceList{}
	for i, set := range sets {
		demands[i] = corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(set.Count, resource.DecimalSI)}
		quantity.Add(demands[i], set.Requests, set.Count)
		quantity.Add(total, demands[i], 1)
	}
	for _, group := range queue.Groups {
		ceilings, all := make([]corev1.ResourceList, len(group.Flavors)), corev1.ResourceList{}
		for i, flavor := range group.Flavors {
			ceilings[i] = corev1.ResourceList{}
			for _, covered := range group.CoveredResources {
				ceilings[i][covered] = queue.Ceiling(flavor.Name, covered, lenders)
			}
			quantity.Add(all, ceilings[i], 1)
		}
		over := exceeding(total, all)
		for _, resourceName := range over {
			wanted, most := total[resourceName], all[resourceName]
			c.underQueue(c.queuePath(), "the pods need %s %s in all, sidecars and submitter included, and ClusterQueue %s can never give more than %s",
				&wanted, oneLine(string(resourceName)), q(name), &most).fix("ask for less, or use a larger queue")
		}
		for i := 0; i < len(sets) && len(over) == 0; i++ {
			if !slices.ContainsFunc(ceilings, func(ceiling corev1.ResourceList) bool { return len(exceeding(demands[i], ceiling)) == 0 }) {
				c.underQueue(sets[i].Field, "pod set %s fits into no single flavor of ClusterQueue %s, and Kueue does not split one", q(sets[i].Name), q(name)).
					fix("ask for less, or split the group")
			}
		}
	}
}

// exceeding returns the resources that have a limit and are above it.
func exceeding(amounts, limits corev1.ResourceList) []corev1.ResourceName {
	var over []corev1.ResourceName
	for name, limit := range limits {
		// Comparing may write to a quantity, and limits are shared between requests.
		if amount := amounts[name]; amount.Cmp(limit.DeepCopy()) > 0 {
			over = append(over, name)
		}
	}
	slices.Sort(over)
	return over
}

func workersOutsideQuota(c *check) {
	for _, g := range c.Cluster.Workers() {
		if w := g.Worker; *w.Replicas < *w.MinReplicas && *w.MinReplicas <= *w.MaxReplicas && g.Pods() > 0 {
			c.underQueue(g.Path.Child("replicas"), "Kueue reserves quota for replicas, %d, but KubeRay starts minReplicas, %d, so workers run outside the quota", *w.Replicas, *w.MinReplicas).
				fix("set replicas to %d", *w.MinReplicas)
		}
	}
}

func noRequests(c *check) {
	for _, set := range c.requested() {
		if len(set.Requests) == 0 && set.Name != kueue.SubmitterPodSet {
			c.underQueue(set.Field, "pod set %s requests nothing, so it uses no quota, gets no flavor and may land on any node", q(set.Name)).
				fix("set CPU and memory requests")
		}
	}
}
