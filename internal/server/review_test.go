package server

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestAPlainAnswerCarriesAnyUID(t *testing.T) {
	for uid, want := range map[string]types.UID{"": "", "a-1": "a-1", "\",\"allowed\":false\n": "\",\"allowed\":false\n", "a\xff": "a\ufffd"} {
		data, err := encodeReview(&response{UID: uid, Allowed: true})
		require.NoError(t, err)
		var got admissionv1.AdmissionReview
		require.NoError(t, json.Unmarshal(data, &got))
		assert.Equal(t, admissionv1.AdmissionReview{
			TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
			Response: &admissionv1.AdmissionResponse{UID: want, Allowed: true},
		}, got)
	}
}
