package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
)

const (
	headImage  = "rayproject/ray:2.54.0"
	olderImage = "rayproject/ray:2.53.0"
)

func rayJob(workerImage string) string {
	const pod = `"template":{"spec":{"containers":[{"name":"ray","image":%q,"env":[{"name":"TOKEN","value":"hunter2"}],` +
		`"resources":{"limits":{"cpu":"2","memory":"8Gi"}}}]}}`
	return fmt.Sprintf(`{"apiVersion":"ray.io/v1","kind":"RayJob","metadata":{"name":"train"},"spec":{"entrypoint":"python train.py",`+
		`"submissionMode":"K8sJobMode","runtimeEnvYAML":"pip: [requests==2.32.0]\nenv_vars: {EPOCHS: \"3\"}\n",`+
		`"rayClusterSpec":{"headGroupSpec":{"rayStartParams":{"num-cpus":"0"},`+pod+`},"workerGroupSpecs":[`+
		`{"groupName":"workers","replicas":2,"minReplicas":1,"maxReplicas":4,"numOfHosts":1,"rayStartParams":{},`+pod+`}]}}}`, headImage, workerImage)
}

// cleanJob and brokenJob are as the validating webhook gets them, after mutation.
var (
	shutDown  = strings.NewReplacer(`"entrypoint"`, `"shutdownAfterJobFinishes":true,"entrypoint"`)
	cleanJob  = shutDown.Replace(rayJob(headImage))
	brokenJob = shutDown.Replace(rayJob(olderImage))
)

func reviewOf(operation, object, old string) string {
	return fmt.Sprintf(`{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"42",`+
		`"kind":{"group":"ray.io","version":"v1","kind":"RayJob"},"resource":{"group":"ray.io","version":"v1","resource":"rayjobs"},`+
		`"namespace":"ml","operation":%q,"userInfo":{"username":"kim","groups":["system:authenticated"]},"object":%s,"oldObject":%s}}`,
		operation, object, old)
}

func creation(object string) string { return reviewOf("CREATE", object, "null") }

type rig struct {
	*admission
	handler http.Handler
	store   *inventory.Store
	logs    *bytes.Buffer
}

func newRig(t testing.TB, policy string) rig {
	t.Helper()
	p, err := engine.ParsePolicy([]byte("apiVersion: raygate.io/v1\nkind: Policy\n" + policy))
	require.NoError(t, err)
	r := rig{store: &inventory.Store{}, logs: &bytes.Buffer{}}
	r.admission = newAdmission(func() engine.Engine { return engine.Engine{Policy: p, Store: r.store} }, newMetrics(), slog.New(slog.NewJSONHandler(r.logs, nil)))
	r.handler = r.mux()
	return r
}

func post(path string, body io.Reader) *http.Request {
	request := httptest.NewRequest(http.MethodPost, path, body)
	request.Header.Set("Content-Type", "application/json")
	return request
}

func (r rig) send(request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	r.handler.ServeHTTP(recorder, request)
	return recorder
}

func (r rig) ask(t *testing.T, path, review string) *admissionv1.AdmissionResponse {
	t.Helper()
	resp := decodeAnswer(t, r.send(post(path, strings.NewReader(review))))
	assert.EqualValues(t, "42", resp.UID)
	return resp
}

// decodeAnswer reads into the API server's own type.
func decodeAnswer(t *testing.T, recorder *httptest.ResponseRecorder) *admissionv1.AdmissionResponse {
	t.Helper()
	require.Equal(t, http.StatusOK, recorder.Code, recorder.Body)
	require.Equal(t, "application/json", recorder.Header().Get("Content-Type"))
	var review admissionv1.AdmissionReview
	decoder := json.NewDecoder(recorder.Body)
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&review))
	require.Equal(t, admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"), review.GroupVersionKind())
	return review.Response
}

func TestMutationsAreMadeAndReportedExceptInAuditMode(t *testing.T) {
	assert.Equal(t, &admissionv1.AdmissionResponse{UID: "42", Allowed: true}, newRig(t, "mode: audit").ask(t, "/mutate", creation(rayJob(headImage))))
	for _, mode := range []string{"enforce", "warn"} {
		r := newRig(t, "kueue: {queues: {ml: gpus}}\nmode: "+mode)
		resp := r.ask(t, "/mutate", creation(rayJob(headImage)))
		assert.True(t, resp.Allowed)
		assert.Equal(t, admissionv1.PatchTypeJSONPatch, *resp.PatchType)
		require.Len(t, resp.Warnings, 3)
		assert.Contains(t, resp.Warnings[0], `raygate set the label kueue.x-k8s.io/queue-name to "gpus"`)
		assert.Equal(t, map[string]string{"mutations": "queue,suspend,shutdownAfterJobFinishes"}, resp.AuditAnnotations)
		assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.mutations.WithLabelValues("suspend", "RayJob")), 0)

		patch, err := jsonpatch.DecodePatch(resp.Patch)
		require.NoError(t, err)
		patched, err := patch.Apply([]byte(rayJob(headImage)))
		require.NoError(t, err)
		assert.Equal(t, &admissionv1.AdmissionResponse{UID: "42", Allowed: true}, r.ask(t, "/mutate", creation(string(patched))))
		assert.Empty(t, r.logs.String())
	}
}

func TestModes(t *testing.T) {
	const rule, field = "version-worker-mismatch", "spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image"
	for _, c := range []struct {
		mode, verdict string
		warnings      int
	}{{"enforce", "denied", 0}, {"warn", "would-deny", 1}, {"audit", "would-deny", 0}} {
		t.Run(c.mode, func(t *testing.T) {
			r := newRig(t, "mode: "+c.mode)
			assert.Equal(t, &admissionv1.AdmissionResponse{UID: "42", Allowed: true}, r.ask(t, "/validate", creation(cleanJob)))
			assert.Empty(t, r.logs.String())

			resp := r.ask(t, "/validate", creation(brokenJob))
			assert.Equal(t, c.verdict != "denied", resp.Allowed)
			assert.Equal(t, resp.Allowed, resp.Result == nil)
			assert.Len(t, resp.Warnings, c.warnings)
			assert.Equal(t, map[string]string{"verdict": c.verdict, "mode": c.mode, "errors": rule}, resp.AuditAnnotations)
			assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.findings.WithLabelValues(rule, "RayJob", "error", c.mode)), 0)
			assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.requests.WithLabelValues("validate", "RayJob", "CREATE", c.verdict)), 0)

			var line map[string]any
			require.NoError(t, json.Unmarshal(r.logs.Bytes(), &line), "want one line")
			delete(line, "time")
			assert.Equal(t, map[string]any{
				"level": "INFO", "msg": c.verdict, "user": "kim", "operation": "CREATE", "kind": "RayJob", "namespace": "ml", "name": "train",
				"rules": []any{rule}, "fields": []any{field}, "errors": 1.0, "mode": c.mode, "dryRun": false, "uid": "42",
			}, line)
		})
	}
}

func TestAnUpdateIsJudgedAgainstTheOldObject(t *testing.T) {
	r := newRig(t, "")
	assert.True(t, r.ask(t, "/validate", reviewOf("UPDATE", brokenJob, brokenJob)).Allowed)
	assert.False(t, r.ask(t, "/validate", reviewOf("UPDATE", brokenJob, cleanJob)).Allowed)
	assert.Empty(t, r.ask(t, "/mutate", reviewOf("UPDATE", rayJob(headImage), cleanJob)).Patch)

	// On a slow machine the predictions run out of time on so large a review. The policy's rules never do.
	r = newRig(t, "limits: {maxWorkers: 10}")
	padded := `{"padding":"` + strings.Repeat("x", 3<<20) + `",` + cleanJob[1:]
	larger := strings.Replace(padded, `"replicas":2,"minReplicas":1,"maxReplicas":4`, `"replicas":20`, 1)
	assert.False(t, r.ask(t, "/validate", reviewOf("UPDATE", larger, padded)).Allowed)
	assert.True(t, r.ask(t, "/validate", reviewOf("UPDATE", padded, larger)).Allowed)
}

func TestOtherRequestsPass(t *testing.T) {
	r, bare := newRig(t, ""), creation(rayJob(olderImage))
	for name, review := range map[string]string{
		"kind":        strings.Replace(bare, `"RayJob"`, `"RayThing"`, 1),
		"version":     strings.Replace(bare, `"version":"v1"`, `"version":"v2"`, 1),
		"group":       strings.Replace(bare, `"ray.io"`, `"example.com"`, 1),
		"subresource": strings.Replace(bare, `"uid"`, `"subResource":"status","uid"`, 1),
		"delete":      reviewOf("DELETE", "null", brokenJob),
		"connect":     reviewOf("CONNECT", brokenJob, "null"),
	} {
		for _, path := range []string{"/mutate", "/validate"} {
			assert.Equal(t, &admissionv1.AdmissionResponse{UID: "42", Allowed: true}, r.ask(t, path, review), name)
		}
	}
	assert.Equal(t, 2, testutil.CollectAndCount(r.metrics.requests), "a request's own words became label values")
}

func TestMalformedRequests(t *testing.T) {
	body := func(text string) *http.Request { return post("/validate", strings.NewReader(text)) }
	typed := func(contentType string) *http.Request {
		request := body(creation(cleanJob))
		request.Header.Set("Content-Type", contentType)
		return request
	}
	huge := strings.Repeat(" ", maxReviewBytes+1)
	for name, c := range map[string]struct {
		request *http.Request
		status  int
		want    string
	}{
		"GET":             {httptest.NewRequest(http.MethodGet, "/mutate", nil), 405, "POST"},
		"YAML":            {typed("application/yaml"), 415, "application/json"},
		"with a charset":  {typed("application/json; charset=utf-8"), 200, `"allowed":true`},
		"empty":           {body(""), 400, "not an AdmissionReview"},
		"cut short":       {body(creation(cleanJob)[:500]), 400, "not an AdmissionReview"},
		"too deep":        {body(`{"a":` + strings.Repeat("[", 20000)), 400, "depth"},
		"mistyped":        {body(`{"request":{"uid":1}}`), 400, "/request/uid"},
		"no request":      {body(`{}`), 400, "has no request"},
		"v1beta1":         {body(`{"apiVersion":"admission.k8s.io/v1beta1","request":{}}`), 400, "must be admission.k8s.io/v1"},
		"no object":       {body(creation("null")), 400, "request.object"},
		"a list":          {body(creation("[]")), 400, "request.object"},
		"no old object":   {body(reviewOf("UPDATE", cleanJob, "null")), 400, "request.oldObject"},
		"large":           {body(huge), 413, "7 MiB"},
		"large, streamed": {post("/validate", io.MultiReader(strings.NewReader(huge))), 413, "7 MiB"},
	} {
		recorder := newRig(t, "").send(c.request)
		assert.Equal(t, c.status, recorder.Code, name)
		assert.Contains(t, recorder.Body.String(), c.want, name)
		assert.Less(t, recorder.Body.Len(), 500, name)
	}
}

func TestAPanicDeniesOnlyWhereThePolicyRestricts(t *testing.T) {
	for _, c := range []struct {
		policy, user string
		allowed      bool
	}{
		{"", "kim", true},
		{"ray: {images: {example.com/a: 2.54.0}}\nlimits: {}\nimages: {}", "kim", true},
		{"limits: {maxWorkers: 1}", "kim", false},
		{"images: {forbidFloatingTags: true}", "kim", false},
		{"ray: {versions: '>=2.50.0'}", "kim", false},
		{"kueue: {whenNoQueue: deny}", "kim", false},
		{"custom: [{id: a, expression: 'true', message: b}]", "kim", false},
		{"limits: {maxWorkers: 1}\nmode: warn", "kim", true},
		{"limits: {maxWorkers: 1}", operator, true},
	} {
		r := newRig(t, c.policy)
		r.handler = r.admission.handler("validate", func(engine.Engine, *request, engine.Request) reply { panic("TOKEN=hunter2") })
		// The heavy lane has one slot, which the first review must give back.
		for range 2 {
			resp := r.ask(t, "/validate", by(c.user, padded(reviewOf("UPDATE", brokenJob, cleanJob), ordinaryBytes)))
			assert.Equal(t, c.allowed, resp.Allowed, c.policy)
			assert.Equal(t, c.user != operator, strings.Contains(resp.String(), "[internal-error]"), c.policy)
		}
		assert.InDelta(t, 2, testutil.ToFloat64(r.metrics.internalErrors), 0)
		assert.Contains(t, r.logs.String(), "handler_test.go")
		assert.NotContains(t, r.logs.String(), "hunter2")
	}
}

func TestScheduledJobsThatBreakThePolicyAreLoggedAndCounted(t *testing.T) {
	const owner = `"ownerReferences":[{"apiVersion":"ray.io/v1","kind":"RayCronJob","name":"nightly","uid":"1","controller":true}],`
	review := by(operator, creation(strings.Replace(cleanJob, `"name":"train"`, owner+`"name":"train"`, 1)))
	for action, verdict := range map[string]string{"log": "would-deny", "deny": "denied"} {
		r := newRig(t, "limits: {maxWorkers: 1}\nscheduledJobs: "+action)
		assert.Equal(t, action == "log", r.ask(t, "/validate", review).Allowed)
		assert.Contains(t, r.logs.String(), `"msg":"`+verdict+`","cronJob":"nightly"`)
		r.ask(t, "/validate", creation(cleanJob))
		assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.scheduledViolations), 0, "a user's own job was counted")
		assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.scheduledViolations.WithLabelValues(verdict)), 0)
	}
}

func TestAFailedLookUpIsShownLoggedAndCounted(t *testing.T) {
	r := newRig(t, "")
	r.store.Forget(inventory.LocalQueue, errors.New("forbidden"))
	resp := r.ask(t, "/validate", creation(cleanJob))
	assert.True(t, resp.Allowed)
	require.Len(t, resp.Warnings, 1)
	assert.Contains(t, resp.Warnings[0], "[internal-error]")
	assert.Regexp(t, `"msg":"internal error".*LocalQueue`, r.logs.String())
	assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.internalErrors), 0)
}
