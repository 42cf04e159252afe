package why

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"time"

	json "github.com/go-json-experiment/json"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// This file cuts the cluster's objects down to what an inquiry reads.

const rayAPIVersion = workload.APIGroup + "/v1"

// metadata is what is kept of every object's.
type metadata struct {
	Name         string                  `json:"name"`
	GenerateName string                  `json:"generateName"`
	Namespace    string                  `json:"namespace"`
	UID          types.UID               `json:"uid"`
	Created      time.Time               `json:"creationTimestamp"`
	Deleted      time.Time               `json:"deletionTimestamp"`
	Finalizers   []string                `json:"finalizers"`
	Labels       map[string]string       `json:"labels"`
	Owners       []metav1.OwnerReference `json:"ownerReferences"`
}

// controller returns the zero reference for an object that has none.
func (m *metadata) controller() metav1.OwnerReference {
	for _, owner := range m.Owners {
		if ptr.Deref(owner.Controller, false) {
			return owner
		}
	}
	return metav1.OwnerReference{}
}

// ownerKey finds an object's children. Anyone can write an owner reference, but it counts only within a namespace.
type ownerKey struct {
	namespace string
	uid       types.UID
}

func (m *metadata) key() ownerKey      { return ownerKey{m.Namespace, m.UID} }
func (m *metadata) ownerKey() ownerKey { return ownerKey{m.Namespace, m.controller().UID} }

func decode[T any](data []byte) (*T, error) {
	value := new(T)
	return value, json.Unmarshal(data, value, quantity.JSON)
}

// rayObject is an object of one of the four kinds. Only the status of its own kind is filled in.
type rayObject struct {
	metadata
	Kind string
	data []byte
	// spec fails for an object that KubeRay cannot read either.
	spec func() (*workload.Workload, error)

	job     rayv1.RayJobStatus
	cluster rayv1.RayClusterStatus
	service rayv1.RayServiceStatuses
	cron    rayv1.RayCronJobStatus
}

func (o *rayObject) ref() Ref       { return Ref{o.Kind, o.Namespace, o.Name} }
func (o *rayObject) String() string { return o.Kind + " " + o.Name }

func parseRayObject(kind string, data []byte) (*rayObject, error) {
	o := &rayObject{Kind: kind, data: bytes.Clone(data)}
	o.spec = sync.OnceValues(func() (*workload.Workload, error) { return workload.Decode(rayAPIVersion, kind, o.data) })
	status := map[string]any{workload.RayJob: &o.job, workload.RayCluster: &o.cluster, workload.RayService: &o.service, workload.RayCronJob: &o.cron}[kind]
	return o, json.Unmarshal(data, &struct {
		Metadata *metadata `json:"metadata"`
		Status   any       `json:"status"`
	}{&o.metadata, status}, quantity.JSON)
}

// kueueWorkload holds the fields that v1beta1 and v1beta2 share.
type kueueWorkload struct {
	Meta metadata `json:"metadata"`
	Spec struct {
		QueueName string `json:"queueName"`
		Active    *bool  `json:"active"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Admission  struct {
			PodSetAssignments []struct {
				ResourceUsage corev1.ResourceList `json:"resourceUsage"`
			} `json:"podSetAssignments"`
		} `json:"admission"`
		// ResourceRequests is what Kueue asks of the quota for each pod set, after its own exclusions and transformations.
		ResourceRequests []struct {
			Resources corev1.ResourceList `json:"resources"`
		} `json:"resourceRequests"`
		AdmissionChecks []struct {
			Name    string `json:"name"`
			State   string `json:"state"`
			Message string `json:"message"`
		} `json:"admissionChecks"`
		RequeueState struct {
			RequeueAt time.Time `json:"requeueAt"`
		} `json:"requeueState"`
	} `json:"status"`
}

func (w *kueueWorkload) String() string { return "Workload " + w.Meta.Name }

// batchJob is a submitter's Job.
type batchJob struct {
	Meta metadata `json:"metadata"`
	Spec struct {
		Suspend bool `json:"suspend"`
	} `json:"spec"`
	Status batchv1.JobStatus `json:"status"`
}

type pod struct {
	Meta metadata `json:"metadata"`
	Spec struct {
		NodeName        string                     `json:"nodeName"`
		SchedulerName   string                     `json:"schedulerName"`
		SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates"`
		InitContainers  []container                `json:"initContainers"`
		Containers      []container                `json:"containers"`
	} `json:"spec"`
	Status corev1.PodStatus `json:"status"`
}

type container struct {
	Name      string                      `json:"name"`
	Image     string                      `json:"image"`
	Resources corev1.ResourceRequirements `json:"resources"`
}

func (p *pod) String() string { return "Pod " + p.Meta.Name }

// container returns the zero container if the pod has none of that name.
func (p *pod) container(name string) container {
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if c.Name == name {
			return c
		}
	}
	return container{}
}

// condition returns the zero condition if the pod has none of that type.
func (p *pod) condition(kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range p.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func (p *pod) ready() bool { return p.condition(corev1.PodReady).Status == corev1.ConditionTrue }

func (p *pod) ended() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

type event struct {
	Type, Reason, Message string

	about    Ref
	uid      types.UID
	reporter string
	last     time.Time
	count    int32
}

// parseEvent reads the fields of both events APIs, as core/v1 serves them.
func parseEvent(data []byte) (*event, error) {
	e, err := decode[corev1.Event](data)
	if err != nil {
		return nil, err
	}
	series := ptr.Deref(e.Series, corev1.EventSeries{})
	return &event{
		Type: e.Type, Reason: e.Reason, Message: e.Message,
		about: Ref{e.InvolvedObject.Kind, e.Namespace, e.InvolvedObject.Name}, uid: e.InvolvedObject.UID,
		reporter: cmp.Or(e.ReportingController, e.Source.Component),
		last:     slices.MaxFunc([]time.Time{e.CreationTimestamp.Time, e.LastTimestamp.Time, e.EventTime.Time, series.LastObservedTime.Time}, time.Time.Compare),
		count:    max(1, e.Count, series.Count),
	}, nil
}
