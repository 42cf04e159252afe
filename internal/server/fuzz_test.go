package server

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// FuzzHandlers holds any body to what the API server needs of an answer, and lets no panic go unseen.
func FuzzHandlers(f *testing.F) {
	for _, object := range []string{
		rayJob(headImage), cleanJob, brokenJob, rayJob("a\nb"), `{}`, `null`, `{"metadata":null,"spec":null}`, `{"spec":{"suspend":"yes"}}`,
		`{"spec":{"rayClusterSpec":{"workerGroupSpecs":[{},null]}}}`, strings.Replace(cleanJob, `"8Gi"`, `"1e999999999"`, 1),
		`{"spec":{"clusterSelector":{"ray.io/cluster":"c"},"submitterPodTemplate":{"spec":{"containers":[{}]}}}}`,
		`{"spec":{"headGroupSpec":{"template":{"spec":{"containers":[]}}}}}`, `{"spec":{"jobTemplate":{},"rayClusterConfig":{}}}`,
	} {
		for _, kind := range []string{"RayJob", "RayCluster", "RayService", "RayCronJob"} {
			f.Add(strings.ReplaceAll(creation(object), "RayJob", kind))
		}
		f.Add(reviewOf("UPDATE", brokenJob, object))
	}
	r := newRig(f, "kueue: {whenNoQueue: fallback}")
	f.Fuzz(func(t *testing.T, body string) {
		r.logs.Reset()
		length := 0
		for _, path := range []string{"/mutate", "/validate"} {
			recorder := r.send(post(path, strings.NewReader(body)))
			if recorder.Code != http.StatusOK {
				require.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, recorder.Code)
				continue
			}
			resp := decodeAnswer(t, recorder)
			require.Equal(t, resp.Allowed, resp.Result == nil)
			require.True(t, resp.Allowed || path == "/validate" || resp.AuditAnnotations["verdict"] == string(malformed))
			for _, warning := range resp.Warnings {
				_, err := utilnet.NewWarningHeader(299, "", warning)
				require.NoError(t, err)
				length += utf8.RuneCountInString(warning)
			}
			if resp.Patch != nil {
				requireApplies(t, resp.Patch, body)
			}
		}
		require.LessOrEqual(t, length, 4096)
		require.NotContains(t, r.logs.String(), `"msg":"internal error"`)
	})
}

func requireApplies(t *testing.T, encoded []byte, body string) {
	t.Helper()
	req, err := decodeReview([]byte(body))
	require.NoError(t, err)
	object := req.body[req.Object.start:req.Object.end]
	require.True(t, json.Valid(object))
	patch, err := jsonpatch.DecodePatch(encoded)
	require.NoError(t, err)
	_, err = patch.Apply(object)
	require.NoError(t, err, "%s", encoded)
}
