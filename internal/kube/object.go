package kube

import (
	"errors"
	"io"
	"slices"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiwatch "k8s.io/apimachinery/pkg/watch"
)

// Object carries what is kept of an API object through a pager or a reflector. It is never changed once read.
type Object struct {
	Metadata struct {
		Namespace       string `json:"namespace"`
		Name            string `json:"name"`
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	// Value and Fault are what the resource's Transform returned. One odd object must not hide the others.
	Value any   `json:"-"`
	Fault error `json:"-"`
}

func (o *Object) read(r Resource, data []byte) error {
	o.Value, o.Fault = r.Transform(data)
	return json.Unmarshal(data, o)
}

// GetObjectKind implements runtime.Object.
func (o *Object) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object.
func (o *Object) DeepCopyObject() runtime.Object { return new(*o) }

// GetObjectMeta gives a reflector the name and the resource version.
func (o *Object) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: o.Metadata.Namespace, Name: o.Metadata.Name, ResourceVersion: o.Metadata.ResourceVersion}
}

// List is a page, or all the pages together.
type List struct {
	metav1.TypeMeta
	metav1.ListMeta `json:"metadata"`
	Items           []*Object `json:"items"`
	// Version is the API version that answered.
	Version string `json:"-"`
}

// DeepCopyObject implements runtime.Object.
func (l *List) DeepCopyObject() runtime.Object {
	list := *l
	list.Items = slices.Clone(l.Items)
	return &list
}

// eventDecoder reads a watch's stream.
type eventDecoder struct {
	resource Resource
	close    func()
	decoder  *jsontext.Decoder
}

func (d *eventDecoder) Decode() (apiwatch.EventType, runtime.Object, error) {
	var event struct {
		Type   apiwatch.EventType `json:"type"`
		Object jsontext.Value     `json:"object"`
	}
	if err := json.UnmarshalDecode(d.decoder, &event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// Only the bare error lets the reflector resume the watch without listing again.
		return "", nil, io.EOF
	} else if err != nil {
		return "", nil, err
	}
	if event.Type == apiwatch.Error {
		status := &metav1.Status{}
		return event.Type, status, json.Unmarshal(event.Object, status)
	}
	o := &Object{}
	return event.Type, o, o.read(d.resource, event.Object)
}

func (d *eventDecoder) Close() { d.close() }
