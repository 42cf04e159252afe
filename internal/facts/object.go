// Package facts is the view of an object that rules get: the object, its policy, the cluster's state, and what
// several rules derive from them.
//
// Rules only read it. A fact is derived on first use, inside the rule that asks, where a panic is contained, and
// comes out the same whichever rule that is.
package facts

import (
	"cmp"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-base/featuregate"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/scheduling"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// Inputs is all that a verdict depends on, beside the object.
type Inputs struct {
	// Policy is the one for the object's namespace.
	Policy *policy.Policy
	State  *state.Snapshot
	// QueueSource says where an injected queue label came from, and is empty if the user wrote it.
	QueueSource mutate.QueueSource
	// Update says that the object exists already.
	Update bool
	// OwnerByUser says that a user, and no controller, has written the object's controller reference in this request.
	OwnerByUser bool
	// User is who asks for the object, and has no name where that is not known.
	User authenticationv1.UserInfo
	// Undecided holds the overrides that Policy lacks only because the namespace's labels are not known.
	Undecided []*policy.Override
}

// Object is one object to judge. It is not safe for concurrent use.
type Object struct {
	*workload.Workload
	in Inputs

	pods       []workload.Pod
	ray        rayversion.Version
	declared   rayversion.Version
	platform   *platform.Platform
	hasKueue   bool
	unmanaged  string
	queueLabel string

	starts      lazy[[]Start]
	entrypoint  lazy[shell.Arguments]
	runtimeEnv  lazy[*embedded.Document]
	serveConfig lazy[*embedded.Document]
	deployments lazy[[]embedded.Value]
	llmApps     lazy[[]LLMApp]
	runtimeEnvs lazy[[]embedded.Value]
	envImages   lazy[runtimeEnvImages]
	resizing    lazy[Resizing]
	podSets     lazy[[]kueue.PodSet]
	created     lazy[[]*podspec.Pod]
	placement   lazy[*scheduling.Placement]
	largestPods lazy[[]corev1.ResourceList]
	nodes       lazy[[]Node]
	images      map[string]*Image
}

type lazy[T any] struct {
	value T
	done  bool
}

func (l *lazy[T]) get(derive func() T) T {
	if !l.done {
		l.value, l.done = derive(), true
	}
	return l.value
}

// Of returns the view of an object, which must not change from then on.
func Of(w *workload.Workload, in Inputs) *Object {
	o := &Object{Workload: w, in: in, pods: w.Pods(), hasKueue: in.State.Kueue().Installed, images: map[string]*Image{}}
	if o.platform = in.State.Platform(in.Policy); o.hasKueue {
		o.unmanaged = in.State.Unmanaged(w, o.platform)
	}
	if wrapped, _ := in.State.Wrapped(w); o.hasKueue && o.unmanaged == "" && !wrapped {
		o.queueLabel = w.Passed.Labels[kueue.QueueLabel]
	}
	if w.Cluster != nil {
		o.declared = rayversion.Parse(w.Cluster.RayVersion)
	}
	if !w.OwnsCluster() {
		// A selector wins over a cluster spec.
		o.pods = o.pods[len(w.Groups()):]
		if image := o.Image(o.Head().Image); !image.Hinted {
			o.ray = image.Ray
		}
	} else if _, image := o.ReferenceImage(); image.Hinted {
		// Rules deny by this version, which a hint must not bring about.
		o.ray = o.declared
	} else if image.Guessed {
		o.ray = cmp.Or(o.declared, image.Ray)
	} else {
		o.ray = cmp.Or(image.Ray, o.declared)
	}
	return o
}

// Policy returns the policy for the object's namespace.
func (o *Object) Policy() *policy.Policy { return o.in.Policy }

// State returns the cluster's other objects.
func (o *Object) State() *state.Snapshot { return o.in.State }

// Platform returns the KubeRay and the Kueue that the object will meet.
func (o *Object) Platform() *platform.Platform { return o.platform }

// Unmanaged says why the cluster's Kueue would not queue the object, or is empty if it would.
func (o *Object) Unmanaged() string { return o.unmanaged }

// KubeRayGate reports whether a feature gate of the operator is on, and whether that is certain.
func (o *Object) KubeRayGate(gate featuregate.Feature) (on, certain bool) {
	if on, set := o.in.Policy.KubeRay.FeatureGates[string(gate)]; set {
		return on, true
	}
	return o.platform.KubeRayGate(string(gate))
}

// IsUpdate reports whether the object exists already.
func (o *Object) IsUpdate() bool { return o.in.Update }

// OwnerByUser reports whether a user, and no controller, has just written the object's controller reference.
func (o *Object) OwnerByUser() bool { return o.in.OwnerByUser }

// UsedPods returns the templates that KubeRay will make pods from: the groups', then the submitter's.
func (o *Object) UsedPods() []workload.Pod { return o.pods }

// Head returns the head that the object runs on: its own cluster's, or the selected one's.
func (o *Object) Head() state.Head { return o.in.State.HeadOf(o.Workload) }

// HasKueue is false only where the cluster is known to have no Kueue.
func (o *Object) HasKueue() bool { return o.hasKueue }

// QueueLabel returns the name of the object's LocalQueue, unless no Kueue would act on it.
func (o *Object) QueueLabel() string { return o.queueLabel }

// QueueSource says where an injected queue label came from, and is empty if the user wrote it.
func (o *Object) QueueSource() mutate.QueueSource { return o.in.QueueSource }

// QueueRequired reports whether the policy lets nothing run outside Kueue's quota.
func (o *Object) QueueRequired() bool { return o.in.Policy.Kueue.WhenNoQueue == policy.Deny }

// Has reports whether a map has a key, whatever its value.
func Has[K comparable, V any](m map[K]V, key K) bool {
	_, ok := m[key]
	return ok
}

// StandInCluster returns a valid cluster spec that autoscales if the object's does. With it in the place of the
// object's own, KubeRay's validation speaks only of the fields around it.
func (o *Object) StandInCluster() *rayv1.RayClusterSpec {
	spec := &rayv1.RayClusterSpec{EnableInTreeAutoscaling: new(o.Cluster != nil && o.Cluster.Autoscaling())}
	spec.HeadGroupSpec.Template.Spec.Containers = make([]corev1.Container, 1)
	return spec
}
