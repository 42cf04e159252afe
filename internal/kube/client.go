// Package kube is raygate's one client for the API server. It only reads.
//
// It hands each object's JSON to a transform as the object arrives. client-go's dynamic client would first build
// whole pages as maps; BenchmarkTenThousand in package watch shows what that costs.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"k8s.io/utils/ptr"
)

const (
	pageSize       = 500
	defaultTimeout = 30 * time.Second
)

// ErrNotInstalled says that the API server serves a resource in none of its versions.
var ErrNotInstalled = errors.New("not installed")

// Answered tells an error that the API server sent from a failure to reach it.
func Answered(err error) bool {
	_, ok := errors.AsType[*apierrors.StatusError](err)
	return ok
}

// Resource says which objects to read, and how they are cut down.
type Resource struct {
	Group, Plural string
	// Versions has the preferred one first.
	Versions []string
	// Namespace, Name and a label selector, if set, narrow the resource.
	Namespace, Name, Labels string
	// MetadataOnly asks the API server for no more than that.
	MetadataOnly bool
	// Transform must not keep its argument.
	Transform func(data []byte) (any, error)
}

// Client is safe for concurrent use.
type Client struct {
	rest *rest.RESTClient
	// timeout is how long the API server gets for one page or one question.
	timeout time.Duration
}

// New does not contact the cluster. The config's Timeout, if set, replaces the 30 seconds that one page may take.
func New(config *rest.Config) (*Client, error) {
	c := &Client{timeout: cmp.Or(config.Timeout, defaultTimeout)}
	config = dynamic.ConfigFor(config)
	config.AcceptContentTypes = "application/json"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// Each resource has one request open at a time, which is limit enough. A timeout here would also end watches.
	config.QPS, config.Timeout = -1, 0
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(config)
	return c, err
}

// List reads all objects, in the first version that is served.
func (c *Client) List(ctx context.Context, r Resource) (*List, error) {
	for _, version := range r.Versions {
		list := &List{Version: version}
		err := c.each(ctx, r, version, &list.ListMeta, func(o *Object) error {
			list.Items = append(list.Items, o)
			return nil
		})
		switch {
		case err == nil:
			return list, nil
		// Permission is checked before existence, so a refusal does not show that the resource exists.
		case apierrors.IsForbidden(err) && r.Group != "" && c.GroupAbsent(ctx, r.Group):
			return nil, ErrNotInstalled
		case !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("listing %s: %w", r.Plural, err)
		}
	}
	return nil, ErrNotInstalled
}

// Get reads one object of a resource's first version. It is nil if there is none.
func (c *Client) Get(ctx context.Context, r Resource, name string) (*Object, error) {
	r.Name, r.Labels, r.MetadataOnly = "", "", false
	var data jsontext.Value
	if err := c.read(ctx, c.request(r, r.Versions[0], metav1.ListOptions{}).Name(name), &data); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.Plural, err)
	}
	o := &Object{}
	return o, o.read(r, data)
}

// Each visits the objects of a resource's first version, and holds no more than two pages at a time.
func (c *Client) Each(ctx context.Context, r Resource, visit func(*Object) error) error {
	return c.each(ctx, r, r.Versions[0], &metav1.ListMeta{}, visit)
}

func (c *Client) each(ctx context.Context, r Resource, version string, last *metav1.ListMeta, visit func(*Object) error) error {
	pages := pager.ListPager{PageSize: pageSize, PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page := &List{}
		// Each object is cut down as it arrives, so that not even a page is held whole.
		err := c.read(ctx, c.request(r, version, options), page, json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, o *Object) error {
			data, err := d.ReadValue()
			if err != nil {
				return err
			}
			return o.read(r, data)
		})))
		*last = page.ListMeta
		return page, err
	}}
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(o runtime.Object) error { return visit(o.(*Object)) })
}

// Watch follows a resource in the version that List answered in.
func (c *Client) Watch(ctx context.Context, r Resource, version string, options metav1.ListOptions) (apiwatch.Interface, error) {
	options.Watch = true
	// The API server ends a watch after TimeoutSeconds. One that outlasts that has stalled.
	ctx, cancel := context.WithTimeout(ctx, time.Duration(ptr.Deref(options.TimeoutSeconds, 600))*time.Second+c.timeout)
	body, err := c.request(r, version, options).Stream(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	events := &eventDecoder{resource: r, decoder: jsontext.NewDecoder(body), close: func() {
		cancel()
		_ = body.Close()
	}}
	return apiwatch.NewStreamWatcher(events, apierrors.NewClientErrorReporter(0, "GET", "ClientWatchDecoding")), nil
}

// Served asks discovery, which every user may read, for the resources of an API version that can be listed.
func (c *Client) Served(ctx context.Context, apiVersion string) ([]metav1.APIResource, error) {
	var list metav1.APIResourceList
	if err := c.read(ctx, c.rest.Get().AbsPath("/apis", apiVersion), &list); err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	return slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool { return !slices.Contains(r.Verbs, "list") }), nil
}

// GroupAbsent reports whether discovery says that there is no such API group.
func (c *Client) GroupAbsent(ctx context.Context, group string) bool {
	return apierrors.IsNotFound(c.read(ctx, c.rest.Get().AbsPath("/apis", group), &struct{}{}))
}

func (c *Client) request(r Resource, version string, options metav1.ListOptions) *rest.Request {
	request := c.rest.Get().AbsPath("/apis", r.Group, version)
	if r.Group == "" {
		request.AbsPath("/api", version)
	}
	if as := map[bool]string{false: "PartialObjectMetadataList", true: "PartialObjectMetadata"}[options.Watch]; r.MetadataOnly {
		request.SetHeader("Accept", "application/json;g=meta.k8s.io;v=v1;as="+as)
	}
	options.LabelSelector = r.Labels
	if r.Name != "" {
		options.FieldSelector = "metadata.name=" + r.Name
	}
	return request.NamespaceIfScoped(r.Namespace, r.Namespace != "").Resource(r.Plural).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// read decodes an answer as it arrives. The API server is told the timeout, and gets a little longer to say that
// it ran out; a connection that stalls is given up then.
func (c *Client) read(ctx context.Context, request *rest.Request, into any, options ...json.Options) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout+c.timeout/6)
	defer cancel()
	body, err := request.Timeout(c.timeout).Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.UnmarshalRead(body, into, options...); err != nil {
		return cmp.Or(ctx.Err(), err) // A deadline closes the connection, which would hide the cause.
	}
	return nil
}
