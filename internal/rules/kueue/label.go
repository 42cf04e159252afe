package kueue

import (
	"strconv"

	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/scheduler"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
)

func queuePath(obj *facts.Object) finding.Path { return obj.LabelPath(kueue.QueueLabel) }

var kueueSelectorWithCluster = check.Rule{
	ID:       "kueue-selector-with-cluster",
	Severity: finding.Error,
	Summary:  "A queued job has clusterSelector beside a cluster spec.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.SelectsCluster() && obj.Cluster != nil && obj.QueueLabel() != "" {
			report.At(obj.Job.Path.Child("clusterSelector"), "Kueue refuses a queued job that has both clusterSelector and rayClusterSpec").Fix("remove one of them")
		}
	},
}

// Kueue's controller passes over a job with clusterSelector, but up to 0.17 at least its webhook suspends one
// that has the label, and it adds the label wherever a LocalQueue is named default.
var kueueSelectorUnmanaged = check.Rule{
	ID:       "kueue-selector-unmanaged",
	Severity: finding.Warning,
	Summary:  "Kueue suspends a labelled job with clusterSelector, which it does not manage and KubeRay cannot suspend.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.SelectsCluster() || obj.Cluster != nil || obj.Job.Suspend || !obj.HasKueue() || obj.Unmanaged() != "" {
			return
		}
		if obj.QueueLabel() != "" && !obj.Platform().Has(platform.SelectorJobAccepted) {
			report.At(queuePath(obj), "Kueue refuses a labelled job with clusterSelector").Fix("remove the label, and queue the RayCluster instead").
				DenyIf(true).Without(platform.SelectorJobAccepted)
		} else if obj.QueueLabel() != "" {
			report.At(queuePath(obj), "Kueue suspends a labelled job but never admits one with clusterSelector, and KubeRay then fails it").
				Fix("remove the label, and queue the RayCluster instead")
		} else if local, _ := state.LocalQueues.Get(obj.State(), obj.Meta.Namespace, "default"); local != nil {
			report.At(obj.Job.Path.Child("clusterSelector"), `Kueue suspends every job in a namespace with a LocalQueue named "default", and KubeRay fails a suspended job with clusterSelector`).
				Fix("%s", check.RenameDefaultQueue)
		}
	},
}

var kueueLabelInvalid = check.Rule{
	ID:       "kueue-label-invalid",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The queue name, or Kueue's max-exec-time-seconds label, is malformed.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		name, labelled := obj.Passed.Labels[kueue.QueueLabel]
		if !labelled || !obj.OwnsCluster() || name != obj.QueueLabel() || !obj.HasKueue() || obj.Unmanaged() != "" {
			return
		}
		if name == "" {
			// Kueue fills an empty label in only from a LocalQueue named "default".
			fills := obj.Platform().Has(platform.EmptyLabelDefaulted)
			if queue, known := state.LocalQueues.Get(obj.State(), obj.Meta.Namespace, "default"); !fills || queue == nil {
				report.At(queuePath(obj), "the label is empty, and with no default queue to fill in Kueue refuses the object").Fix("name a LocalQueue%s, or remove the label", queueNames(obj)).WarnIf(fills && !known)
			}
			return
		}
		if !kueue.ValidQueueName(name) {
			report.At(queuePath(obj), "%s cannot name a LocalQueue, so Kueue refuses the object", check.Quote(name)).Fix("use lower-case letters, digits, '-' and '.', at most 63")
		}
		const execTime = kueue.APIGroup + "/max-exec-time-seconds"
		if text, set := obj.Passed.Labels[execTime]; set {
			if seconds, err := strconv.Atoi(text); err != nil || seconds <= 0 {
				report.At(obj.LabelPath(execTime), "%s is not a positive number of seconds, so Kueue refuses the object", check.Quote(text)).Fix(`write the seconds, such as "3600"`)
			}
		}
	},
}

var kueueQueueRequired = check.Rule{
	ID:       "kueue-queue-required",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The policy sets whenNoQueue: deny, and the object has no queue.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		wrapped, inQueue := obj.State().Wrapped(obj.Workload)
		if obj.QueueLabel() != "" || !obj.HasKueue() || inQueue {
			return
		}
		if obj.Service != nil && (!obj.Policy().Kueue.QueueServices || !obj.Platform().Has(platform.RayServiceIntegration)) {
			return
		}
		if obj.Unmanaged() == "" && !wrapped {
			report.IfUnreadable(queuePath(obj), state.LocalQueues.Descriptor)
		}
		if !obj.QueueRequired() {
			return
		}
		message := "the object has no queue, and the policy requires one in namespace " + check.Quote(obj.Meta.Namespace)
		fix := "set the label to one of the namespace's LocalQueues" + queueNames(obj)
		switch {
		case obj.Unmanaged() != "":
			message, fix = message+", but "+obj.Unmanaged(), "use a kind and a namespace that Kueue manages, or ask for an exception"
		case obj.Service != nil && !obj.Platform().ResumesServices():
			message += ", but Kueue cannot resume a RayService's cluster under " + obj.Platform().KubeRay.Name()
			fix = "ask for an exception, or for kueue.queueServices to be turned off"
		case wrapped:
			message, fix = message+"; its AppWrapper is not known to have one", "give the AppWrapper a queue label"
		case scheduler.Other(obj.Workload):
			fix += "; an object for another scheduler gets no default queue"
		case obj.Policy().Defaults.Queue && !obj.State().Known(state.LocalQueues.Descriptor):
			message += "; raygate cannot see the LocalQueues, so it cannot tell whether one is the default"
			fix += ", or pass the default one's manifest, or its name with --queue"
		}
		report.At(queuePath(obj), "%s", message).Fix("%s", fix)
	},
}

var kueueUnmanaged = check.Rule{
	ID:       "kueue-unmanaged",
	Severity: finding.Warning,
	Summary:  "The object has a queue label, but Kueue does not manage its kind or its namespace.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Unmanaged() != "" && obj.Passed.Labels[kueue.QueueLabel] != "" && !obj.ChildCluster() {
			report.At(queuePath(obj), "%s, so the object takes no quota, and nothing resumes it if it is suspended", obj.Unmanaged()).
				Fix("remove the label, or have Kueue manage it").SupersededBy = "kueue-queue-required"
		}
	},
}

// Kueue reads the label from the object's own labels, and a RayCronJob passes on only those of its job template.
var kueueLabelMisplaced = check.Rule{
	ID:       "kueue-label-misplaced",
	Severity: finding.Warning,
	Summary:  "The queue name is in an annotation, on a pod template, or on a RayCronJob outside its job template.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Passed.Labels[kueue.QueueLabel] != "" && obj.QueueSource() == "" || !obj.HasKueue() || obj.Unmanaged() != "" {
			return
		}
		misplaced := func(marks map[string]string, parent finding.Path, field string) {
			if name := marks[kueue.QueueLabel]; name != "" && name != obj.QueueLabel() {
				f := report.At(parent.Child(field).Key(kueue.QueueLabel), "the %s is not queued in %s, since Kueue does not look here for that", obj.Kind, check.Quote(name)).
					Fix("move it to %s", obj.PassedPath.Child("labels"))
				if obj.Cron != nil && !obj.Platform().Has(platform.CronJobTemplateMetadata) {
					f.Fix("make it the namespace's default queue, since the jobs inherit no labels").Without(platform.CronJobTemplateMetadata)
				}
			}
		}
		misplaced(obj.Meta.Labels, "metadata", "labels")
		misplaced(obj.Passed.Annotations, obj.PassedPath, "annotations")
		for _, pod := range obj.UsedPods() {
			misplaced(pod.Labels, pod.Path, "metadata.labels")
		}
	},
}

var kueueFallbackQueue = check.Rule{
	ID:       "kueue-fallback-queue",
	Severity: finding.Warning,
	Summary:  "The object got the policy's fallback queue.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.QueueSource() == mutate.FromFallback {
			report.At(queuePath(obj), "namespace %s has no default queue, so raygate injected the fallback queue %s", check.Quote(obj.Meta.Namespace), check.Quote(obj.QueueLabel())).
				Fix(`set the label, or annotate a LocalQueue with %s: "true"`, kueue.DefaultQueueAnnotation)
		}
	},
}

// Suspending a running object by hand is deliberate, so an update draws this only with a queue label.
var kueueAbsent = check.Rule{
	ID:       "kueue-absent",
	Severity: finding.Warning,
	Summary:  "The object is suspended in a cluster without Kueue. Only the webhook can know that.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.HasKueue() || obj.IsUpdate() && !facts.Has(obj.Passed.Labels, kueue.QueueLabel) {
			return
		}
		path, suspended := obj.Cluster.Path, ptr.Deref(obj.Cluster.Suspend, false)
		if obj.Job != nil {
			path, suspended = obj.Job.Path, obj.Job.Suspend
		}
		if suspended {
			report.At(path.Child("suspend"), "the object is suspended and the cluster has no Kueue, so nothing will resume it").Fix("remove suspend, or install Kueue")
		}
	},
}
