package admission_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

type getter func(name string) (*corev1.Node, error)

func (g getter) Get(name string) (*corev1.Node, error) { return g(name) }

func answering(node *corev1.Node, err error) getter {
	return func(string) (*corev1.Node, error) { return node, err }
}

func podResize() (oldPod, newPod *corev1.Pod) {
	oldPod, newPod = fixture.UsualPod(), fixture.UsualPod()
	newPod.Spec.Resources = &corev1.ResourceRequirements{Requests: fixture.Amounts("cpu", "2")}
	return oldPod, newPod
}

// setup is an update that is refused for a missing feature, until a case changes it.
type setup struct {
	admission.Options
	admission.Request
	fw  *framework.Framework
	pod *corev1.Pod
}

func TestValidate(t *testing.T) {
	const allowed, forbidden, badRequest = metav1.StatusReason(""), metav1.StatusReasonForbidden, metav1.StatusReasonBadRequest
	broken, err := framework.New(features.Descriptor{Name: "Broken", Doc: "Doc.", Update: inference.WhenUpdate("spec", func(inference.Update) bool { panic("bug") })})
	require.NoError(t, err)
	polls := 0
	for name, tc := range map[string]struct {
		change func(*setup)
		want   metav1.StatusReason
		says   string
	}{
		"features missing": {func(*setup) {}, forbidden, `node "node" does not declare the features that the update needs: InPlacePodLevelResourcesVerticalScaling (spec.resources)`},
		"features present": {func(s *setup) {
			s.Nodes = answering(fixture.Node("node", features.InPlacePodLevelResourcesVerticalScaling), nil)
		}, allowed, ""},
		"gate off":        {func(s *setup) { s.Release = release.MustParse("1.35") }, allowed, ""},
		"before 1.35":     {func(s *setup) { s.Release = release.MustParse("1.34") }, allowed, ""},
		"create":          {func(s *setup) { s.Operation = admissionv1.Create }, allowed, ""},
		"another group":   {func(s *setup) { s.Resource.Group = "metrics.k8s.io" }, allowed, ""},
		"status":          {func(s *setup) { s.Subresource = "status" }, allowed, ""},
		"resize":          {func(s *setup) { s.Subresource = "resize" }, forbidden, ""},
		"dynamic in 1.37": {func(s *setup) { s.Subresource = "dynamic" }, allowed, ""},
		"dynamic in 1.38": {func(s *setup) { s.Subresource, s.Release = "dynamic", release.MustParse("1.38") }, forbidden, ""},
		"unbound":         {func(s *setup) { s.pod.Spec.NodeName, s.OldObject = "", nil }, allowed, ""},
		"same generation": {func(s *setup) { s.pod.Generation = 1 }, allowed, ""},
		"new is no pod":   {func(s *setup) { s.Object = &corev1.Node{} }, badRequest, "new object"},
		"old is nil":      {func(s *setup) { s.OldObject = (*corev1.Pod)(nil) }, badRequest, "old object"},
		"unstructured": {func(s *setup) {
			s.OldObject = &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
		}, forbidden, "spec.resources"},
		"never ready":     {func(s *setup) { s.Ready, s.ReadyTimeout = func() bool { return false }, time.Millisecond }, forbidden, "not loaded"},
		"ready soon":      {func(s *setup) { s.Ready = func() bool { polls++; return polls > 2 } }, forbidden, "does not declare"},
		"node not found":  {func(s *setup) { s.Nodes = answering(nil, apierrors.NewNotFound(corev1.Resource("nodes"), "node")) }, forbidden, "not found"},
		"nil node":        {func(s *setup) { s.Nodes = answering(nil, nil) }, forbidden, "not found"},
		"look-up fails":   {func(s *setup) { s.Nodes = answering(nil, errors.New("timed out")) }, forbidden, "timed out"},
		"inference fails": {func(s *setup) { s.fw = broken }, forbidden, "Broken"},
		"nothing needed":  {func(s *setup) { s.pod.Spec.Resources, s.Nodes = nil, answering(nil, errors.New("looked up")) }, allowed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			oldPod, newPod := podResize()
			newPod.Generation++
			s := setup{
				Options: admission.Options{Release: release.MustParse("1.37"), Nodes: answering(fixture.Node("node"), nil)},
				Request: admission.Request{Operation: admissionv1.Update, Resource: corev1.Resource("pods"), Object: newPod, OldObject: oldPod},
				pod:     newPod,
			}
			tc.change(&s)
			validator, err := admission.New(s.fw, s.Options)
			require.NoError(t, err)
			err = validator.Validate(t.Context(), s.Request)
			require.Equal(t, tc.want == allowed, err == nil, err)
			assert.Equal(t, tc.want, apierrors.ReasonForError(err))
			assert.Contains(t, fmt.Sprint(err), tc.says)
		})
	}
}

func TestWaitEndsWithTheContext(t *testing.T) {
	validator, err := admission.New(nil, admission.Options{
		Release: release.Latest(), Nodes: answering(nil, nil), Ready: func() bool { return false }, ReadyTimeout: time.Hour,
	})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	oldPod, newPod := podResize()
	assert.True(t, apierrors.IsForbidden(validator.CheckUpdate(ctx, inference.FromPod(oldPod), inference.FromPod(newPod))))
	assert.True(t, apierrors.IsBadRequest(validator.CheckUpdate(ctx, inference.FromPod(nil), inference.FromPod(newPod))))
}

func TestNewRefuses(t *testing.T) {
	for _, opts := range []admission.Options{
		{Release: release.Latest()},
		{Release: release.Latest(), Nodes: getter(nil)},
		{Nodes: answering(nil, nil)},
		{Release: release.Latest(), Nodes: answering(nil, nil), ReadyTimeout: -1},
	} {
		_, err := admission.New(nil, opts)
		assert.Error(t, err)
	}
	assert.Error(t, new(admission.Validator).Validate(t.Context(), admission.Request{}), "it must not fail open")
}

func ExampleValidator_CheckUpdate() {
	ctx, nodeLister := context.Background(), answering(fixture.Node("node"), nil)
	pod, resized := podResize()

	validator, err := admission.New(nil, admission.Options{Release: release.MustParse("1.37"), Nodes: nodeLister})
	if err != nil {
		log.Fatal(err)
	}
	err = validator.CheckUpdate(ctx, inference.FromPod(pod), inference.FromPod(resized))
	var lacking *admission.MissingFeaturesError
	if errors.As(err, &lacking) {
		fmt.Println("recreate the pod:", lacking.Node, "lacks", lacking.Missing)
	}
	// Output: recreate the pod: node lacks InPlacePodLevelResourcesVerticalScaling (spec.resources)
}

func TestAControllerCanTellTryAgainFromNo(t *testing.T) {
	oldPod, newPod := podResize()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	check := func(ctx context.Context, opts admission.Options) error {
		opts.Release = release.MustParse("1.37")
		validator, err := admission.New(nil, opts)
		require.NoError(t, err)
		err = validator.CheckUpdate(ctx, inference.FromPod(oldPod), inference.FromPod(newPod))
		require.True(t, apierrors.IsForbidden(err), "%v", err)
		return err
	}
	err := check(ended, admission.Options{NodeFunc: func(ctx context.Context, _ string) (*corev1.Node, error) { return nil, ctx.Err() }})
	assert.ErrorIs(t, err, admission.ErrTryAgain)
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorAs(t, err, new(*apierrors.StatusError))
	assert.ErrorIs(t, check(ended, admission.Options{Nodes: answering(nil, nil), Ready: func() bool { return false }}), admission.ErrTryAgain)
	assert.ErrorIs(t, check(t.Context(), admission.Options{Nodes: answering(nil, apierrors.NewNotFound(corev1.Resource("nodes"), "node"))}), admission.ErrTryAgain)
	assert.NotErrorIs(t, check(t.Context(), admission.Options{Nodes: answering(fixture.Node("node"), nil)}), admission.ErrTryAgain)
}
