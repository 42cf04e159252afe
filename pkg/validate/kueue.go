package validate

import (
	"cmp"
	"fmt"
	"strconv"

	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
)

func (c *check) queuePath() finding.Path { return c.LabelPath(kueue.QueueLabel) }

// underQueue reports a finding that holds only because of the queue label, and says so if the user did not write it.
func (c *check) underQueue(field finding.Path, format string, args ...any) note {
	n := c.report(field, format, args...)
	if n.Identity = n.Message; c.Injected != "" {
		n.Message += fmt.Sprintf(" (raygate injected the queue label %s, from %s)", q(c.queueLabel), c.Injected)
	}
	return n
}

// lookupFault warns that a look-up which the object needs cannot be made.
func (c *check) lookupFault(field finding.Path, kind inventory.Kind) {
	if err := c.Store.Fault(kind); err != nil {
		c.internalError(field, "raygate cannot read %ss, so it could not check or fill this in: %s", kind, oneLine(err.Error()))
	}
}

// Kueue's own webhook forgets the submitter, so one group too many is admitted and then waits for ever.
func tooManyPodSets(c *check) {
	most := cmp.Or(ptr.Deref(c.Policy.Kueue.MaxPodSets, 0), c.Store.MaxPodSets(), kueue.DefaultMaxPodSets)
	others, with := 1, "the head"
	if kueue.HasSubmitter(c.Workload) {
		others, with = 2, "the head and the submitter"
	}
	if groups := len(c.Cluster.Workers()); groups+others > most {
		c.underQueue(c.Cluster.Path.Child("workerGroupSpecs"), "%d worker groups with %s make %d pod sets, and Kueue takes at most %d", groups, with, groups+others, most).
			fix("merge groups, to at most %d", max(0, most-others)).measured("pod sets", float64(groups+others))
	}
}

func autoscalingNotElastic(c *check) {
	if c.Cluster.Autoscaling() && c.Passed.Annotations[kueue.ElasticAnnotation] != "true" {
		c.underQueue(c.Cluster.Path.Child("enableInTreeAutoscaling"), "Kueue refuses autoscaling on an object that is not elastic").
			fix(`turn autoscaling off, or annotate the object with %s: "true"`, kueue.ElasticAnnotation)
	}
}

// Kueue names each pod set after its group, in lower case.
func podSetNames(c *check) {
	taken := map[string]string{kueue.HeadPodSet: ""}
	if kueue.HasSubmitter(c.Workload) {
		taken[kueue.SubmitterPodSet] = ""
	}
	for _, g := range c.Cluster.Workers() {
		name := kueue.PodSetName(g.Name)
		// Two groups of the very same name have their own rule.
		if other, clash := taken[name]; clash && other != g.Name {
			c.underQueue(g.Path.Child("groupName"), "Kueue already has a pod set named %s, so it refuses the group", q(name)).fix("rename the group")
		} else if !kubename.DNSLabel(name) && kubename.Subdomain(name) && kubename.LabelValue(name) {
			c.underQueue(g.Path.Child("groupName"), "%s is not a valid pod set name, so Kueue never creates the Workload", q(g.Name)).fix("leave out the dots")
		}
		taken[name] = g.Name
	}
}

func jobKeepsCluster(c *check) {
	if c.Job == nil || c.Job.ShutsDown {
		return
	}
	fix := "set shutdownAfterJobFinishes: true"
	if c.Job.DeletionStrategy != nil {
		fix += ", and remove deletionStrategy"
	}
	c.underQueue(c.Job.Path.Child("shutdownAfterJobFinishes"), "the job would keep its cluster after its quota is given back, so Kueue refuses it").fix("%s", fix)
}

func selectorBesideCluster(c *check) {
	if c.selects() && c.Cluster != nil && c.queueLabel != "" {
		c.report(c.Job.Path.Child("clusterSelector"), "Kueue refuses a queued job that has both clusterSelector and rayClusterSpec").fix("remove one of them")
	}
}

// Kueue's controller passes over a job with clusterSelector, but up to 0.17 at least its webhook suspends one
// that has the label, and it adds the label wherever a LocalQueue is named default.
func selectorSuspendedByKueue(c *check) {
	if !c.selects() || c.Cluster != nil || c.Job.Suspend || c.Store.KueueAbsent() {
		return
	}
	if c.queueLabel != "" {
		c.report(c.queuePath(), "Kueue suspends a labelled job but never admits one with clusterSelector, and KubeRay then fails it").
			fix("remove the label, and queue the RayCluster instead")
	} else if local, _ := c.Store.LocalQueue(c.Meta.Namespace, "default"); local != nil {
		c.report(c.Job.Path.Child("clusterSelector"), `Kueue suspends every job in a namespace with a LocalQueue named "default", and KubeRay fails a suspended job with clusterSelector`).
			fix("%s", renameDefaultQueue)
	}
}

const renameDefaultQueue = `give the LocalQueue named "default" another name, and the annotation ` + kueue.DefaultQueueAnnotation + `: "true"`

func queueLabels(c *check) {
	name, labelled := c.Passed.Labels[kueue.QueueLabel]
	if !labelled || c.Store.KueueAbsent() || !c.OwnsCluster() {
		return
	}
	if !kueue.ValidQueueName(name) {
		c.report(c.queuePath(), "%s cannot name a LocalQueue, so Kueue refuses the object", q(name)).fix("use lower-case letters, digits, '-' and '.', at most 63")
	}
	const execTime = kueue.APIGroup + "/max-exec-time-seconds"
	if text, set := c.Passed.Labels[execTime]; set {
		if seconds, err := strconv.Atoi(text); err != nil || seconds <= 0 {
			c.report(c.LabelPath(execTime), "%s is not a positive number of seconds, so Kueue refuses the object", q(text)).fix(`write the seconds, such as "3600"`)
		}
	}
}

func queueRequired(c *check) {
	if has(c.Passed.Labels, kueue.QueueLabel) || c.Service != nil || c.Store.KueueAbsent() {
		return
	}
	c.lookupFault(c.queuePath(), inventory.LocalQueue)
	if c.Policy.Kueue.WhenNoQueue == policy.Deny {
		c.report(c.queuePath(), "the object has no queue, and the policy requires one in namespace %s", q(c.Meta.Namespace)).
			fix("set the label to one of the namespace's LocalQueues")
	}
}

// Kueue reads the label from the object's own labels, and a RayCronJob passes on only those of its job template.
func misplacedQueueLabel(c *check) {
	if has(c.Passed.Labels, kueue.QueueLabel) && c.Injected == "" || c.Store.KueueAbsent() {
		return
	}
	misplaced := func(marks map[string]string, parent finding.Path, field string) {
		if name := marks[kueue.QueueLabel]; name != "" && name != c.queueLabel {
			c.report(parent.Child(field).Key(kueue.QueueLabel), "the %s is not queued in %s, since Kueue does not look here for that", c.Kind, q(name)).
				fix("move it to %s", c.PassedPath.Child("labels"))
		}
	}
	misplaced(c.Meta.Labels, "metadata", "labels")
	misplaced(c.Passed.Annotations, c.PassedPath, "annotations")
	for _, pod := range c.pods {
		misplaced(pod.Labels, pod.Path, "metadata.labels")
	}
}

func fallbackQueue(c *check) {
	if c.Injected == mutate.FromFallback {
		c.report(c.queuePath(), "namespace %s has no default queue, so raygate injected the fallback queue %s", q(c.Meta.Namespace), q(c.queueLabel)).
			fix(`set the label, or annotate a LocalQueue with %s: "true"`, kueue.DefaultQueueAnnotation)
	}
}

// Suspending a running object by hand is deliberate, so an update draws this only with a queue label.
func suspendedWithoutKueue(c *check) {
	if !c.Store.KueueAbsent() || c.Update && !has(c.Passed.Labels, kueue.QueueLabel) {
		return
	}
	path, suspended := c.Cluster.Path, ptr.Deref(c.Cluster.Suspend, false)
	if c.Job != nil {
		path, suspended = c.Job.Path, c.Job.Suspend
	}
	if suspended {
		c.report(path.Child("suspend"), "the object is suspended and the cluster has no Kueue, so nothing will resume it").fix("remove suspend, or install Kueue")
	}
}

// On a RayService, Kueue's switch is the cluster's suspend.
func serviceSuspend(c *check) {
	if c.Service != nil && c.Service.Suspend {
		c.report("spec.suspend", "Kueue never clears spec.suspend on a RayService, so it takes quota and does not start").fix("use spec.rayClusterConfig.suspend instead")
	}
}
