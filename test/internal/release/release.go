// Package release installs the rendered manifests of a webhook server, and stands in for the node that would run its
// Deployment: the Services lead to loopback, and the volumes are folders that follow their Secrets and ConfigMaps.
package release

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/process"
)

// Release is one set of installed manifests.
type Release struct {
	// Address is where the API server calls the webhooks.
	Address string
	// Objects is what Apply last applied, and Pod the spec in its Deployment.
	Objects []*unstructured.Unstructured
	Pod     corev1.PodSpec

	cluster   *cluster.Cluster
	namespace string
}

// New creates the namespace and picks an address.
func New(ctx context.Context, c *cluster.Cluster, namespace string) (*Release, error) {
	address, err := process.FreeAddress()
	if err != nil {
		return nil, err
	}
	r := &Release{Address: address, cluster: c, namespace: namespace}
	return r, c.Apply(ctx, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
}

// Apply installs or updates the manifests. Only Services, and the ports in references to them, are changed:
// the API server still checks the server's certificate against the Service's name and the injected CA.
func (r *Release) Apply(ctx context.Context, manifests string) error {
	objects, err := cluster.Decode(manifests)
	if err != nil {
		return err
	}
	// Nothing serves an aggregated API here, and a dead one breaks discovery.
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "APIService" })
	var deployment appsv1.Deployment
	for _, object := range objects {
		if object.GetKind() == "Deployment" {
			err = errors.Join(err, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
		}
		err = errors.Join(err, r.route(object))
	}
	if err != nil {
		return err
	}
	if r.Objects, r.Pod = objects, deployment.Spec.Template.Spec; len(r.Pod.Containers) == 0 {
		return errors.New("the manifests hold no Deployment")
	}
	return r.cluster.ApplyObjects(ctx, r.namespace, objects...)
}

func (r *Release) route(object *unstructured.Unstructured) error {
	host, portText, err := net.SplitHostPort(r.Address)
	if err != nil {
		return err
	}
	port, err := strconv.ParseInt(portText, 10, 32)
	if err != nil {
		return err
	}
	var callers []any
	switch object.GetKind() {
	case "Service":
		object.Object["spec"] = map[string]any{"type": "ExternalName", "externalName": host}
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		callers, _ = object.Object["webhooks"].([]any)
	case "CustomResourceDefinition":
		if conversion, found, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook"); found {
			callers = []any{conversion}
		}
	}
	for _, caller := range callers {
		err = errors.Join(err, unstructured.SetNestedField(caller.(map[string]any), port, "clientConfig", "service", "port"))
	}
	return err
}

// Account returns the Deployment's ServiceAccount, with only the permissions that the manifests grant.
func (r *Release) Account() (*cluster.Account, error) {
	return r.cluster.ServiceAccount(r.namespace, r.Pod.ServiceAccountName)
}

// Delete removes what Apply installed.
func (r *Release) Delete(ctx context.Context) error {
	for _, object := range slices.Backward(r.Objects) {
		if object.GetNamespace() == "" {
			object.SetNamespace(r.namespace) // The client ignores it for a cluster-wide kind.
		}
		if err := r.cluster.Client.Delete(ctx, object); err != nil {
			return err
		}
	}
	return nil
}
