package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/record"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/nodedeclaredfeatures"

	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

var _ kubelet.EventRecorder = record.EventRecorder(nil)

func statusCode(err error) int32 {
	if status := apierrors.APIStatus(nil); errors.As(err, &status) {
		return status.Status().Code
	} else if err != nil {
		return -1
	}
	return http.StatusOK
}

func TestAdmissionAgrees(t *testing.T) {
	defer resetGates()
	d := newDice(13)
	factory := informers.NewSharedInformerFactory(nil, 0) // never started: the store is filled here
	nodes := factory.Core().V1().Nodes()
	for i := range 8 {
		declared := slices.DeleteFunc(featureNames(), func(string) bool { return d.oneIn(2) })
		require.NoError(t, nodes.Informer().GetStore().Add(fixture.Node(fmt.Sprint("node-", i), declared...)))
	}

	codes := map[int32]int{}
	for range 40 {
		overrides, gate := d.validGates("NodeDeclaredFeatures", "AllAlpha")
		plugin, err := nodedeclaredfeatures.NewPlugin()
		require.NoError(t, err)
		plugin.SetExternalKubeInformerFactory(factory)
		plugin.SetReadyFunc(func() bool { return true })
		plugin.InspectFeatureGates(gate)
		validator, err := admission.New(nil, admission.Options{Release: target, Gates: release.Gates(target, overrides), Nodes: nodes.Lister()})
		require.NoError(t, err)

		for range 250 {
			call := d.call()
			var ours, theirs [2]runtime.Object
			for i, written := range call.objects {
				ours[i], theirs[i] = &corev1.ConfigMap{}, &core.ConfigMap{}
				if written["kind"] == "Pod" {
					pod := as[corev1.Pod](written)
					ours[i], theirs[i] = pod, internalPod(t, pod)
				}
			}
			want := statusCode(plugin.Validate(t.Context(), apiadmission.NewAttributesRecord(theirs[0], theirs[1], schema.GroupVersionKind{}, "default", "pod",
				call.Resource.WithVersion("v1"), call.Subresource, apiadmission.Operation(call.Operation), nil, false, nil), nil))
			call.Object, call.OldObject = ours[0], ours[1]
			require.Equal(t, want, statusCode(validator.Validate(t.Context(), call.Request)), "%+v", call)
			require.Equal(t, want, call.post(t, validator.Handler()), "%+v", call)
			codes[want]++
		}
	}
	for _, code := range []int32{http.StatusOK, http.StatusBadRequest, http.StatusForbidden} {
		require.Greater(t, codes[code], 50, "answers with code %d", code)
	}
}

type call struct {
	admission.Request
	objects [2]object // the new one, then the old
}

func (d dice) call() call {
	before := d.pod()
	before["spec"].(object)["nodeName"] = pick(d, "", "gone", fmt.Sprint("node-", d.IntN(8)), fmt.Sprint("node-", d.IntN(8)), "node-0")
	c := call{objects: [2]object{d.updated(before), before}}
	for i, written := range c.objects {
		written["kind"] = "Pod"
		written["metadata"] = object{"name": "pod", "generation": pick(d, 2-i, 2-i, 2-i, 1)}
		if d.oneIn(20) {
			c.objects[i] = object{"kind": "ConfigMap"}
		}
	}
	c.Operation, c.Resource = admissionv1.Update, corev1.Resource("pods")
	c.Subresource = pick(d, "", "", "resize", "resize", "dynamic", "status", "ephemeralcontainers")
	if d.oneIn(10) {
		c.Operation = pick(d, admissionv1.Create, admissionv1.Delete, admissionv1.Connect)
	}
	if d.oneIn(10) {
		c.Resource = pick(d, corev1.Resource("nodes"), schema.GroupResource{Group: "metrics.k8s.io", Resource: "pods"})
	}
	return c
}

func (c call) post(t *testing.T, handler http.Handler) int32 {
	t.Helper()
	request := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(toJSON(object{
		"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": object{
			"uid": "1", "operation": c.Operation, "subResource": c.Subresource, "object": c.objects[0], "oldObject": c.objects[1],
			"resource": object{"group": c.Resource.Group, "version": "v1", "resource": c.Resource.Resource},
		},
	})))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &review), recorder.Body.String())
	if review.Response.Allowed {
		return http.StatusOK
	}
	return review.Response.Result.Code
}
