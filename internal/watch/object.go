package watch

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

// object carries what is kept of an API object through a reflector. It is never changed once read.
type object struct {
	Metadata struct {
		Namespace       string `json:"namespace"`
		Name            string `json:"name"`
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	// value and fault are what the resource's parse returned. One odd object must not hide the others.
	value any
	fault error
}

func (o *object) read(r resource, data []byte) error {
	o.value, o.fault = r.parse(data)
	return json.Unmarshal(data, o)
}

func (o *object) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

func (o *object) DeepCopyObject() runtime.Object { return new(*o) }

func (o *object) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: o.Metadata.Namespace, Name: o.Metadata.Name, ResourceVersion: o.Metadata.ResourceVersion}
}

type objectList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []*object
	// version is the API version that answered.
	version string
}

func (l *objectList) DeepCopyObject() runtime.Object {
	list := *l
	list.Items = slices.Clone(l.Items)
	return &list
}

// eventDecoder reads a watch's stream.
type eventDecoder struct {
	resource resource
	body     io.Closer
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
	o := &object{}
	return event.Type, o, o.read(d.resource, event.Object)
}

func (d *eventDecoder) Close() { _ = d.body.Close() }
