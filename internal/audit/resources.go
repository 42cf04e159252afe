package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/pkg/workload"
)

// kinds has parents before their children.
var kinds = []string{workload.RayCronJob, workload.RayService, workload.RayJob, workload.RayCluster}

// resource is a kind that the cluster serves.
type resource struct{ apiVersion, kind, plural string }

// rayResources asks discovery which kinds exist. A list cannot tell, since permission is checked before existence.
func rayResources(ctx context.Context, client *kube.Client) ([]resource, error) {
	var served []resource
	for _, apiVersion := range []string{workload.APIGroup + "/v1", workload.APIGroup + "/v1alpha1"} {
		listed, err := client.Served(ctx, apiVersion)
		if err != nil {
			return nil, fmt.Errorf("cannot read the cluster: %w", err)
		}
		for _, r := range listed {
			served = append(served, resource{apiVersion, r.Kind, r.Name})
		}
	}
	var resources []resource
	for _, kind := range kinds {
		if i := slices.IndexFunc(served, func(r resource) bool { return r.kind == kind }); i >= 0 {
			resources = append(resources, served[i])
		}
	}
	if len(resources) == 0 {
		return nil, errors.New("the cluster has none of KubeRay's CRDs; check --context, or install KubeRay")
	}
	return resources, nil
}

// each visits a resource's objects as JSON, which is what the engine takes.
func (r resource) each(ctx context.Context, client *kube.Client, namespace string, visit func(data []byte) error) error {
	whole := kube.Resource{
		Group: workload.APIGroup, Plural: r.plural, Versions: []string{path.Base(r.apiVersion)}, Namespace: namespace,
		Transform: func(data []byte) (any, error) { return bytes.Clone(data), nil },
	}
	if err := client.Each(ctx, whole, func(o *kube.Object) error { return visit(o.Value.([]byte)) }); err != nil {
		return listError(r, namespace, err)
	}
	return nil
}

func listError(r resource, namespace string, err error) error {
	name := r.plural + "." + workload.APIGroup
	switch {
	case !apierrors.IsForbidden(err):
		return fmt.Errorf("cannot list %s: %w", name, err)
	case namespace == "":
		return fmt.Errorf("%w\nthe audit needs permission to list %s in all namespaces; with --namespace it reads only one", err, name)
	}
	return fmt.Errorf("%w\nthe audit needs permission to list %s in namespace %s", err, name, namespace)
}
