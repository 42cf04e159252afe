package why

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

const (
	workloadsResource = "workloads"
	jobsResource      = "jobs"
	podsResource      = "pods"
	eventsResource    = "events"
)

func plural(kind string) string { return strings.ToLower(kind) + "s" }

var v1 = []string{"v1"}

func rayResource(kind string) kube.Resource {
	return kube.Resource{Group: workload.APIGroup, Plural: plural(kind), Versions: v1, Transform: func(data []byte) (any, error) { return parseRayObject(kind, data) }}
}

// chainResources are in the order in which their objects come about. What an object's status names is then in view.
var chainResources = []kube.Resource{
	{Group: kueue.APIGroup, Plural: workloadsResource, Versions: []string{"v1beta2", "v1beta1"}, Transform: transform(decode[kueueWorkload])},
	{Group: batchv1.GroupName, Plural: jobsResource, Versions: v1, Labels: utils.RayOriginatedFromCRDLabelKey, Transform: transform(decode[batchJob])},
	{Plural: podsResource, Versions: v1, Labels: utils.RayClusterLabelKey + ",!" + batchv1.JobNameLabel, Transform: transform(decode[pod])},
	// Older KubeRay releases put no label of their own on a submitter's pod.
	{Plural: podsResource, Versions: v1, Labels: batchv1.JobNameLabel, Transform: transform(decode[pod])},
	{Plural: eventsResource, Versions: v1, Transform: transform(parseEvent)},
}

func transform[T any](parse func([]byte) (*T, error)) func([]byte) (any, error) {
	return func(data []byte) (any, error) { return parse(data) }
}

// reader fills a view. What the API server refuses is noted; only a cluster that cannot be reached is an error.
type reader struct {
	*view
	client  *kube.Client
	refused []string
}

func read(ctx context.Context, client *kube.Client, options Options) (*view, error) {
	r := &reader{view: newView(options), client: client}
	if err := r.rayObjects(ctx); err != nil {
		return nil, err
	}
	for _, resource := range chainResources {
		if err := r.list(ctx, resource); err != nil {
			return nil, err
		}
	}
	if len(r.refused) > 0 {
		r.unseen = append(r.unseen, "not allowed to list "+strings.Join(r.refused, ", ")+" "+r.where()+", so a cause may be hidden there")
	}
	scope := watch.Scope{SecretKeys: options.SecretKeys}
	if options.Namespace != "" {
		scope.Namespaces = []string{options.Namespace}
	}
	if err := watch.Load(ctx, client, r.store, scope); err != nil {
		return nil, fmt.Errorf("cannot read the cluster: %w", err)
	}
	(*state.Store)(r.store).SetLock(options.Lock)
	r.unseen = append(r.unseen, watch.Gaps(r.cluster(), scope)...)
	return r.view, nil
}

func (r *reader) where() string {
	if r.Namespace == "" {
		return "in all namespaces"
	}
	return "in namespace " + r.Namespace
}

func (r *reader) rayObjects(ctx context.Context) error {
	// Only discovery tells which kinds exist, since permission is checked before existence.
	served, err := r.client.Served(ctx, rayAPIVersion)
	if err != nil {
		return fmt.Errorf("cannot read the cluster: %w", err)
	}
	kinds := slices.DeleteFunc(slices.Clone(Kinds), func(kind string) bool {
		return !slices.ContainsFunc(served, func(s metav1.APIResource) bool { return s.Kind == kind })
	})
	if len(kinds) == 0 {
		return errors.New("the cluster has none of KubeRay's CRDs; check --context, or install KubeRay")
	} else if r.Kind != "" && !slices.Contains(kinds, r.Kind) {
		return fmt.Errorf("the cluster has no CRD for %s", r.Kind)
	}
	for _, kind := range kinds {
		if err := r.list(ctx, rayResource(kind)); err != nil {
			return err
		}
	}
	if r.Name != "" {
		return r.named(ctx)
	}
	if r.Kind != "" {
		kinds = []string{r.Kind}
	}
	if !slices.ContainsFunc(kinds, func(kind string) bool { return !r.hidden[plural(kind)] }) {
		hint := "choose a namespace of yours with --namespace"
		return errors.New(strings.Join(append(r.unseen, "cannot list Ray objects "+r.where()+"; "+hint), "\n"))
	}
	return nil
}

// named gets an object that no list had, since the caller may have only the right to get it.
func (r *reader) named(ctx context.Context) error {
	if r.objects[Ref{r.Kind, r.Namespace, r.Name}] != nil {
		return nil
	}
	resource := rayResource(r.Kind)
	resource.Namespace = r.Namespace
	o, err := r.client.Get(ctx, resource, r.Name)
	if o == nil || err != nil {
		return err
	} else if o.Fault != nil {
		return fmt.Errorf("cannot read %s %s: %w", r.Kind, r.Name, o.Fault)
	}
	r.add(o.Value)
	return nil
}

func (r *reader) list(ctx context.Context, resource kube.Resource) error {
	if r.hidden[resource.Plural] {
		return nil
	}
	resource.Namespace = r.Namespace
	list, err := r.client.List(ctx, resource)
	switch {
	case errors.Is(err, kube.ErrNotInstalled):
	case apierrors.IsForbidden(err):
		r.hidden[resource.Plural], r.refused = true, append(r.refused, resource.Plural)
	case kube.Answered(err):
		r.hidden[resource.Plural], r.unseen = true, append(r.unseen, err.Error())
	case err != nil:
		return fmt.Errorf("cannot read the cluster: %w", err)
	default:
		for _, o := range list.Items {
			if o.Fault != nil {
				r.unseen = append(r.unseen, fmt.Sprintf("cannot read %s/%s in namespace %s: %v", resource.Plural, o.Metadata.Name, o.Metadata.Namespace, o.Fault))
			} else {
				r.add(o.Value)
			}
		}
	}
	return nil
}
