package admission_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

// The new pod sets a field that this build's types lack.
const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
	"uid": "7", "operation": "UPDATE", "resource": {"resource": "pods"},
	"oldObject": {"metadata": {"generation": 1}, "spec": {"nodeName": "node"}},
	"object": {"metadata": {"generation": 2}, "spec": {"nodeName": "node", "podNetwork": "Isolated"}}}}`

func send(t *testing.T, method, contentType, body string) (*httptest.ResponseRecorder, *admissionv1.AdmissionResponse) {
	t.Helper()
	validator, err := admission.New(nil, admission.Options{Release: release.MustParse("1.38"), Nodes: answering(fixture.Node("node"), nil)})
	require.NoError(t, err)
	request, recorder := httptest.NewRequest(method, "/", strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	validator.Handler().ServeHTTP(recorder, request)
	var answer admissionv1.AdmissionReview
	if recorder.Code == http.StatusOK {
		require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &answer))
		require.Equal(t, "admission.k8s.io/v1", answer.APIVersion)
	}
	return recorder, answer.Response
}

func TestHandlerAnswers(t *testing.T) {
	_, response := send(t, http.MethodPost, "application/json; charset=utf-8", review)
	assert.False(t, response.Allowed)
	assert.EqualValues(t, "7", response.UID)
	assert.EqualValues(t, http.StatusForbidden, response.Result.Code)
	assert.Equal(t, "spec.podNetwork", response.Result.Details.Causes[0].Field)

	_, response = send(t, http.MethodPost, "application/json", strings.Replace(review, `"Isolated"`, `null`, 1))
	assert.True(t, response.Allowed)

	_, response = send(t, http.MethodPost, "application/json", strings.Replace(review, `"podNetwork": "Isolated"`, `"containers": 1`, 1))
	assert.False(t, response.Allowed)
	assert.EqualValues(t, http.StatusBadRequest, response.Result.Code)

	largest := strings.ReplaceAll(review, `"nodeName"`, `"hostname": "`+strings.Repeat("h", 3<<20)+`", "nodeName"`)
	_, response = send(t, http.MethodPost, "application/json", largest)
	assert.EqualValues(t, http.StatusForbidden, response.Result.Code)
}

func TestHandlerRefusesWhatIsNoReview(t *testing.T) {
	for _, tc := range []struct {
		method, contentType, body string
		code                      int
		says                      string
	}{
		{"GET", "application/json", review, 405, "POST"},
		{"POST", "text/plain", review, 415, "application/json"},
		{"POST", "application/json", review[:50], 400, "not an AdmissionReview"},
		{"POST", "application/json", strings.Repeat("[", 1<<20), 400, "200 levels"},
		{"POST", "application/json", strings.Replace(review, "/v1", "/v1beta1", 1), 400, "admission.k8s.io/v1"},
		{"POST", "application/json", strings.Replace(review, `"request"`, `"other"`, 1), 400, "no request"},
		{"POST", "application/json", strings.Replace(review, "UPDATE", "update", 1), 400, "operation"},
		{"POST", "application/json", strings.Replace(review, `"pods"`, `""`, 1), 400, "resource"},
		{"POST", "application/json", review + strings.Repeat(" ", admission.MaxReviewSize), 413, "8 MiB"},
	} {
		recorder, _ := send(t, tc.method, tc.contentType, tc.body)
		assert.Equal(t, tc.code, recorder.Code, tc.says)
		assert.Contains(t, recorder.Body.String(), tc.says)
	}
}

func FuzzHandler(f *testing.F) {
	f.Add(review)
	f.Add(strings.Replace(review, `"podNetwork": "Isolated"`, `"resources": {"limits": {"cpu": "1e99"}}, "initContainers": [{}]`, 1))
	f.Fuzz(func(t *testing.T, body string) {
		recorder, response := send(t, http.MethodPost, "application/json", body)
		if recorder.Code != http.StatusOK {
			require.Equal(t, 4, recorder.Code/100)
		} else {
			require.Equal(t, response.Allowed, response.Result == nil)
		}
	})
}
