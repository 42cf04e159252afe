package server

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"runtime"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/celrule"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
)

// unjudged answers a review that the engine never saw. An HTTP error would leave the decision to the failure policy,
// which admits updates, so wherever the head of the review says who is asking, raygate decides.
func (a *admission) unjudged(req *request, cause error) reply {
	result, status := malformed, &metav1.Status{Code: http.StatusBadRequest, Reason: metav1.StatusReasonBadRequest}
	fix := "make the object smaller or simpler"
	switch {
	case errors.Is(cause, errOverloaded), errors.Is(cause, os.ErrDeadlineExceeded):
		result, fix, status = overloaded, "try again", retryLater()
	case errors.Is(cause, errTooLarge):
		status = &metav1.Status{Code: http.StatusRequestEntityTooLarge, Reason: metav1.StatusReasonRequestEntityTooLarge}
	case !errors.Is(cause, errSyntax):
		req = nil
	}
	switch {
	case req == nil:
		return reply{result: result, httpStatus: int(status.Code), httpError: cause}
	case !req.judged():
		return reply{response: response{Allowed: true}, result: skipped}
	}
	status.Message = clip(fmt.Sprintf("raygate could not check this object: %v", cause), maxCutWarning) + "; fix: " + fix
	return refuse(a.engine(), req, result, status)
}

// The API server passes the delay on as Retry-After, on which kubectl and client-go try again by themselves.
func retryLater() *metav1.Status {
	return &metav1.Status{Code: http.StatusTooManyRequests, Reason: metav1.StatusReasonTooManyRequests, Details: &metav1.StatusDetails{RetryAfterSeconds: 1}}
}

// awaitNamespace refuses a request whose policy depends on a namespace that the watch has yet to bring. Otherwise
// whoever creates a namespace and an object in one go would get round what is scoped by labels.
func (a *admission) awaitNamespace(e engine.Engine, req *request, now time.Time) (r reply, refused bool) {
	readsNamespace := func(c policy.Custom) bool { return c.Reads(celrule.NamespaceObject) }
	if !a.watchesCluster || len(e.Policy.Overrides)+len(e.Policy.Custom) == 0 {
		return r, false
	}
	if known, _ := state.Namespaces.Get((*state.Store)(e.Store).Snapshot(), "", req.Namespace); known != nil {
		return r, false
	}
	if len(e.Policy.ByLabels(req.Namespace, now)) == 0 && !slices.ContainsFunc(e.Policy.In(req.Namespace, nil, now).Custom, readsNamespace) {
		return r, false
	}
	status := retryLater()
	status.Message = "raygate cannot see this namespace yet, and the policy depends on it; fix: try again"
	return refuse(e, req, namespaceUnknown, status), true
}

// policyFor returns the policy in force, and the strictest mode that can hold for all that is known of the namespace.
func policyFor(e engine.Engine, req *request) (*policy.Policy, policy.Mode) {
	cluster, now := (*state.Store)(e.Store).Snapshot(), time.Now()
	p := cluster.PolicyFor(e.Policy, req.Namespace, now)
	if slices.ContainsFunc(cluster.Undecided(e.Policy, req.Namespace, now), func(o *policy.Override) bool { return o.Mode == policy.Enforce }) {
		return p, policy.Enforce
	}
	return p, p.Mode
}

// refuse denies a user's request under enforce, and no other.
func refuse(e engine.Engine, req *request, result outcome, status *metav1.Status) reply {
	r := reply{result: result, response: response{AuditAnnotations: map[string]string{"verdict": string(result)}}}
	switch p, mode := policyFor(e, req); {
	case mode == policy.Audit:
		r.Allowed = true
	case mode == policy.Warn:
		r.Allowed, r.Warnings = true, []string{status.Message}
	case !e.ByController(engine.Request{Namespace: req.Namespace, User: req.UserInfo.Username, Now: time.Now()}):
		status.Status, r.Status = metav1.StatusFailure, status
		addContact(status, p.Contact)
	case req.Operation == admissionv1.Update:
		r.Allowed = true
	default:
		// What a controller creates, such as a RayCronJob's job, a user may have written. The failure policy decides.
		r.httpStatus, r.httpError = http.StatusServiceUnavailable, errors.New(status.Message)
	}
	return r
}

// fail answers for an object on which raygate failed. That is no reason to deny unless the policy restricts something,
// which an object that makes raygate fail would otherwise get round.
func (a *admission) fail(e engine.Engine, req *request, cause string, args ...any) reply {
	a.internalError(req, cause, args...)
	const prefix, fix = "[" + validate.InternalError + "] raygate failed on this object", "; fix: tell the team that runs raygate"
	if p, _ := policyFor(e, req); restricts(p) {
		return refuse(e, req, failed, &metav1.Status{
			Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: prefix + " and could not check it against the policy" + fix,
		})
	}
	return reply{result: failed, response: response{
		Allowed: true, Warnings: []string{prefix + " and let it pass" + fix}, AuditAnnotations: map[string]string{"verdict": string(failed)},
	}}
}

func restricts(p *policy.Policy) bool {
	isSet := func(section any) bool { return !reflect.ValueOf(section).IsZero() }
	return isSet(p.Limits) || isSet(p.Images) || isSet(p.Ray.Versions) || len(p.Custom) > 0 || p.Kueue.WhenNoQueue != policy.Skip
}

func (a *admission) internalError(req *request, cause string, args ...any) {
	a.metrics.internalErrors.Inc()
	a.log.Error("internal error", append([]any{"uid", req.UID, "kind", req.Kind.Kind, "namespace", req.Namespace, "cause", cause}, args...)...)
}

// describePanic leaves out any text that could come from the object.
func describePanic(value any) string {
	if err, ok := value.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("panic with a %T", value)
}
