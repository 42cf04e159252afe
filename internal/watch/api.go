package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

const (
	pageSize    = "500"
	pageTimeout = 30 * time.Second
)

// errNotInstalled says that the API server serves a resource in none of its versions.
var errNotInstalled = errors.New("not installed")

// resource says where objects are served, and how they are cut down.
type resource struct {
	group, plural string
	// versions has the preferred one first.
	versions []string
	// name, if set, narrows the resource to one object.
	name  string
	parse func(data []byte) (any, error)
}

// api reads raw JSON. Typed and dynamic clients would build every object whole, only for it to be cut down.
type api struct{ client *rest.RESTClient }

func newAPI(config *rest.Config) (api, error) {
	config = dynamic.ConfigFor(config)
	config.AcceptContentTypes = "application/json"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// Each resource has one request open at a time, which is limit enough.
	config.QPS = -1
	client, err := rest.UnversionedRESTClientFor(config)
	return api{client}, err
}

func (a api) request(r resource, version string) *rest.Request {
	request := a.client.Get().AbsPath("/apis", r.group, version, r.plural)
	if r.group == "" {
		request.AbsPath("/api", version, r.plural)
	}
	if r.name != "" {
		request.Param("fieldSelector", "metadata.name="+r.name)
	}
	return request
}

// list reads all objects, in the first version that is served.
func (a api) list(ctx context.Context, r resource) (*objectList, error) {
	for _, version := range r.versions {
		list, err := a.listVersion(ctx, r, version)
		// Permission is checked before existence, so a refusal does not show that the resource exists.
		if apierrors.IsForbidden(err) && r.group != "" && a.groupAbsent(ctx, r.group) {
			break
		}
		if !apierrors.IsNotFound(err) {
			return list, err
		}
	}
	return nil, errNotInstalled
}

func (a api) listVersion(ctx context.Context, r resource, version string) (*objectList, error) {
	list := &objectList{version: version}
	for {
		request := a.request(r, version).Param("limit", pageSize).Timeout(pageTimeout)
		if list.Continue != "" {
			request.Param("continue", list.Continue)
		}
		if err := readPage(ctx, request, r, list); err != nil {
			return nil, fmt.Errorf("listing %s: %w", r.plural, err)
		}
		if list.Continue == "" {
			return list, nil
		}
	}
}

// readPage cuts each object down as it arrives, so that not even a page is held whole.
func readPage(ctx context.Context, request *rest.Request, r resource, list *objectList) error {
	body, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	var page struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []*object       `json:"items"`
	}
	cutDown := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, o *object) error {
		data, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		return o.read(r, data)
	})
	if err := json.UnmarshalRead(body, &page, json.WithUnmarshalers(cutDown)); err != nil {
		return err
	}
	list.ListMeta, list.Items = page.Metadata, append(list.Items, page.Items...)
	return nil
}

// groupAbsent asks discovery, which every user may read.
func (a api) groupAbsent(ctx context.Context, group string) bool {
	return apierrors.IsNotFound(a.client.Get().AbsPath("/apis", group).Timeout(pageTimeout).Do(ctx).Error())
}

func (a api) watch(ctx context.Context, r resource, version string, options metav1.ListOptions) (apiwatch.Interface, error) {
	options.Watch = true
	request := a.request(r, version).SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
	body, err := request.Stream(ctx)
	if err != nil {
		return nil, err
	}
	events := &eventDecoder{resource: r, body: body, decoder: jsontext.NewDecoder(body)}
	return apiwatch.NewStreamWatcher(events, apierrors.NewClientErrorReporter(0, "GET", "ClientWatchDecoding")), nil
}
