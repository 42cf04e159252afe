package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/workload"
)

const (
	reviewVersion = "admission.k8s.io/v1"
	reviewKind    = "AdmissionReview"
	jsonType      = "application/json"
)

// request is the part of an AdmissionRequest that raygate reads.
type request struct {
	UID         string                    `json:"uid"`
	Kind        metav1.GroupVersionKind   `json:"kind"`
	SubResource string                    `json:"subResource"`
	Namespace   string                    `json:"namespace"`
	Operation   admissionv1.Operation     `json:"operation"`
	UserInfo    authenticationv1.UserInfo `json:"userInfo"`
	DryRun      bool                      `json:"dryRun"`
	Object      span                      `json:"object"`
	OldObject   span                      `json:"oldObject"`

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

// errSyntax marks a body that the API server may well have sent: an object that it accepts can nest too deeply once
// it is inside a review.
var errSyntax = errors.New("the body is not an AdmissionReview")

// decodeHead reads who asks for what, which the API server writes ahead of the objects. It returns nil if the start
// of a body does not say so.
func decodeHead(head []byte) *request {
	head, _, _ = bytes.Cut(head, []byte(`,"object":`))
	var review struct {
		Request request `json:"request"`
	}
	_ = json.Unmarshal(head, &review, lenient) // The text is cut short, and what comes before the cut is kept.
	if req := &review.Request; req.UID != "" && req.Kind.Kind != "" && req.Operation != "" {
		return req
	}
	return nil
}

func decodeReview(body []byte) (*request, error) {
	var review struct {
		APIVersion string   `json:"apiVersion"`
		Request    *request `json:"request"`
	}
	err := json.Unmarshal(body, &review, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%w: %w at byte %d", errSyntax, syntax.Err, syntax.ByteOffset)
	} else if err != nil {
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

func (r *request) forEngine(ctx context.Context, now time.Time) engine.Request {
	req := engine.Request{
		APIVersion: r.apiVersion(), Kind: r.Kind.Kind, Namespace: r.Namespace, User: r.UserInfo.Username,
		Now: now, Context: ctx, Deadline: now.Add(predictFor),
		UserUID: r.UserInfo.UID, Groups: r.UserInfo.Groups, Extra: r.UserInfo.Extra,
		Object: r.body[r.Object.start:r.Object.end],
	}
	if r.Operation == admissionv1.Update {
		req.Old = r.body[r.OldObject.start:r.OldObject.end]
	}
	return req
}

// plainlyAllowed is the commonest answer, up to its uid.
const plainlyAllowed = `{"apiVersion":"` + reviewVersion + `","kind":"` + reviewKind + `","response":{"uid":`

func encodeReview(resp *response) ([]byte, error) {
	if resp.Allowed && resp.Status == nil && resp.Patch == nil && resp.AuditAnnotations == nil && resp.Warnings == nil {
		data, _ := jsontext.AppendQuote(append(make([]byte, 0, 160), plainlyAllowed...), resp.UID) // It mends invalid UTF-8.
		return append(data, `,"allowed":true}}`...), nil
	}
	return json.Marshal(&struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		Response   *response `json:"response"`
	}{reviewVersion, reviewKind, resp}, lenient)
}
