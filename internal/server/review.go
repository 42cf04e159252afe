package server

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/workload"
)

const (
	reviewVersion = "admission.k8s.io/v1"
	reviewKind    = "AdmissionReview"
	jsonType      = "application/json"

	// maxReviewBytes fits an UPDATE: two objects at the API server's limit of 3 MiB, and the envelope.
	maxReviewBytes = 7 << 20
	// readTimeout is the longest that the API server can wait for a webhook.
	readTimeout = 30 * time.Second
)

// request is the part of an AdmissionRequest that raygate reads.
type request struct {
	UID         string                  `json:"uid"`
	Kind        metav1.GroupVersionKind `json:"kind"`
	SubResource string                  `json:"subResource"`
	Namespace   string                  `json:"namespace"`
	Operation   admissionv1.Operation   `json:"operation"`
	UserInfo    struct {
		Username string `json:"username"`
	} `json:"userInfo"`
	DryRun    bool `json:"dryRun"`
	Object    span `json:"object"`
	OldObject span `json:"oldObject"`

	body []byte
}

// span is where a JSON object lies in the body, which saves copying it out. It is empty for other values.
type span struct{ start, end int64 }

func (s *span) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	if *s = (span{}); value.Kind() == '{' {
		s.end = decoder.InputOffset()
		s.start = s.end - int64(len(value))
	}
	return err
}

// response is an AdmissionResponse.
type response struct {
	UID              string            `json:"uid"`
	Allowed          bool              `json:"allowed"`
	Status           *metav1.Status    `json:"status,omitzero"`
	Patch            []byte            `json:"patch,omitzero"`
	PatchType        string            `json:"patchType,omitzero"`
	AuditAnnotations map[string]string `json:"auditAnnotations,omitzero"`
	Warnings         []string          `json:"warnings,omitzero"`
}

// lenient skips checks that cost time and that the API server's own encoder makes needless.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// readReview returns the request, which points into the buffer, or else an HTTP status and the reason.
func readReview(w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer) (*request, int, error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return nil, http.StatusMethodNotAllowed, errors.New("send an AdmissionReview with POST")
	}
	if contentType := r.Header.Get("Content-Type"); contentType != jsonType {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != jsonType {
			return nil, http.StatusUnsupportedMediaType, errors.New("the Content-Type must be " + jsonType)
		}
	}
	err := readBody(w, r, buffer)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the AdmissionReview is larger than %d MiB", maxReviewBytes>>20)
	} else if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("reading the body: %w", err)
	}
	req, err := decodeReview(buffer.Bytes())
	return req, http.StatusBadRequest, err
}

func readBody(w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer) error {
	if r.ContentLength > maxReviewBytes {
		return &http.MaxBytesError{Limit: maxReviewBytes}
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout)) // Not every writer has a connection.
	buffer.Grow(int(r.ContentLength) + bytes.MinRead)
	_, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, maxReviewBytes))
	return err
}

func decodeReview(body []byte) (*request, error) {
	var review struct {
		APIVersion string   `json:"apiVersion"`
		Request    *request `json:"request"`
	}
	if err := json.Unmarshal(body, &review, lenient); err != nil {
		return nil, fmt.Errorf("the body is not an AdmissionReview: %w", err)
	}
	switch req := review.Request; {
	case review.APIVersion != reviewVersion && review.APIVersion != "":
		return nil, errors.New("the AdmissionReview's apiVersion must be " + reviewVersion)
	case req == nil:
		return nil, errors.New("the AdmissionReview has no request")
	case req.judged() && req.Object == span{}:
		return nil, errors.New("request.object is not an object")
	case req.judged() && req.Operation == admissionv1.Update && req.OldObject == span{}:
		return nil, errors.New("request.oldObject is not an object, which an UPDATE needs")
	default:
		req.body = body
		return req, nil
	}
}

func (r *request) apiVersion() string { return r.Kind.Group + "/" + r.Kind.Version }

// judged reports whether the request is one for the engine. All others pass.
func (r *request) judged() bool {
	writes := r.Operation == admissionv1.Create || r.Operation == admissionv1.Update
	return writes && r.SubResource == "" && workload.Known(r.apiVersion(), r.Kind.Kind)
}

func (r *request) forEngine(now time.Time) engine.Request {
	req := engine.Request{
		APIVersion: r.apiVersion(), Kind: r.Kind.Kind, Namespace: r.Namespace, User: r.UserInfo.Username, Now: now,
		Object: r.body[r.Object.start:r.Object.end],
	}
	if r.Operation == admissionv1.Update {
		req.Old = r.body[r.OldObject.start:r.OldObject.end]
	}
	return req
}

func encodeReview(buffer *bytes.Buffer, resp *response) error {
	return json.MarshalWrite(buffer, &struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		Response   *response `json:"response"`
	}{reviewVersion, reviewKind, resp}, lenient)
}
