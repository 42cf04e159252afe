package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/pkg/workload"
)

const (
	pageSize       = "250"
	requestTimeout = time.Minute
)

// kinds has parents before their children.
var kinds = []string{workload.RayCronJob, workload.RayService, workload.RayJob, workload.RayCluster}

// resource is a kind that the cluster serves.
type resource struct{ apiVersion, kind, plural string }

// api reads objects as raw JSON, which is what the engine takes.
type api struct{ client *rest.RESTClient }

func newAPI(config *rest.Config) (api, error) {
	config = dynamic.ConfigFor(config)
	config.AcceptContentTypes = "application/json"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// One request is open at a time, which is limit enough.
	config.QPS, config.Timeout = -1, requestTimeout
	client, err := rest.UnversionedRESTClientFor(config)
	return api{client}, err
}

func get(ctx context.Context, request *rest.Request, into any) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, into)
}

// resources asks discovery which kinds exist. A list cannot tell, since permission is checked before existence.
func (a api) resources(ctx context.Context) ([]resource, error) {
	var served []resource
	for _, apiVersion := range []string{workload.APIGroup + "/v1", workload.APIGroup + "/v1alpha1"} {
		var list metav1.APIResourceList
		if err := get(ctx, a.client.Get().AbsPath("/apis", apiVersion), &list); err != nil && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("cannot read the cluster: %w", err)
		}
		for _, r := range list.APIResources {
			// Subresources, such as rayjobs/status, cannot be listed.
			if slices.Contains(r.Verbs, "list") {
				served = append(served, resource{apiVersion, r.Kind, r.Name})
			}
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

// each visits a resource's objects, holding one page at a time.
func (a api) each(ctx context.Context, r resource, namespace string, visit func(jsontext.Value) error) error {
	for next := ""; ; {
		request := a.client.Get().AbsPath("/apis", r.apiVersion).NamespaceIfScoped(namespace, namespace != "").Resource(r.plural).Param("limit", pageSize)
		if next != "" {
			request.Param("continue", next)
		}
		var page struct {
			Metadata metav1.ListMeta  `json:"metadata"`
			Items    []jsontext.Value `json:"items"`
		}
		if err := get(ctx, request, &page); err != nil {
			return listError(r, namespace, err)
		}
		for _, item := range page.Items {
			if err := visit(item); err != nil {
				return err
			}
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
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
