package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/component-base/featuregate"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/v1/helper/qos"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

var accountingGates = []string{
	"PodLevelResources", "InPlacePodLevelResourcesVerticalScaling", "DRANodeAllocatableResources",
	"PodLevelResourcesFixKubeletQOSClass", "PodLevelResourcesFixDefaulting",
}

// peerOptions are those that the scheduler derives from its gates.
func peerOptions(gate featuregate.FeatureGate) resourcehelper.PodResourcesOptions {
	return *as[resourcehelper.PodResourcesOptions](object{
		"UseStatusResources":                             true,
		"SkipPodLevelResources":                          !isOn(gate, "PodLevelResources"),
		"InPlacePodLevelResourcesVerticalScalingEnabled": isOn(gate, "InPlacePodLevelResourcesVerticalScaling"),
		"UseDRANodeAllocatableResourceClaimStatus":       isOn(gate, "DRANodeAllocatableResources"),
		"UseExtraNodeAllocatableResources":               isOn(gate, "DRANodeAllocatableResources"),
	})
}

// peerTotals passes copies, because the helper may write to the pod.
func peerTotals(pod *corev1.Pod, gate featuregate.FeatureGate) corev1.ResourceRequirements {
	opts := peerOptions(gate)
	return corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod.DeepCopy(), opts), Limits: resourcehelper.PodLimits(pod.DeepCopy(), opts)}
}

// eachAccounting runs check podsEach times under each of 100 gate settings.
func eachAccounting(t *testing.T, seed uint64, podsEach int, check func(dice, podutil.Accounting, featuregate.FeatureGate) (got, want, input any)) {
	t.Helper()
	defer resetGates()
	d := newDice(seed)
	for i := range 100 {
		overrides, gate := d.validGates(accountingGates...)
		accounting := podutil.NewAccounting(target, []release.FeatureGate{release.Gates(target, overrides), release.Adapt(gate)}[i%2])
		require.False(t, accounting.NeedsJSON())
		for range podsEach {
			if got, want, input := check(d, accounting, gate); !equality.Semantic.DeepEqual(got, want) {
				t.Fatalf("with %v\ngot  %s\nwant %s\nfor %s", overrides, toJSON(got), toJSON(want), toJSON(input))
			}
		}
	}
}

func TestTotalsAgree(t *testing.T) {
	eachAccounting(t, 7, 250, func(d dice, accounting podutil.Accounting, gate featuregate.FeatureGate) (_, _, _ any) {
		written := d.pod()
		pod := as[corev1.Pod](written)
		typed := corev1.ResourceRequirements{Requests: accounting.Requests(pod), Limits: accounting.Limits(pod)}
		require.Equal(t, as[corev1.Pod](written), pod, "the pod changed")
		fromJSON, err := accounting.FromJSON(toJSON(written))
		require.NoError(t, err)
		want := peerTotals(pod, gate)
		return []corev1.ResourceRequirements{typed, fromJSON}, []corev1.ResourceRequirements{want, want}, written
	})
}

func TestQOSClassAgrees(t *testing.T) {
	classes := map[corev1.PodQOSClass]int{}
	eachAccounting(t, 8, 200, func(d dice, accounting podutil.Accounting, _ featuregate.FeatureGate) (_, _, _ any) {
		pod := as[corev1.Pod](d.pod())
		style := d.IntN(4)
		makeValid := func(resources *corev1.ResourceRequirements) {
			for name, limit := range resources.Limits {
				if request, ok := resources.Requests[name]; ok && request.Cmp(limit) > 0 {
					resources.Requests[name] = limit
				}
			}
			if style == 0 {
				resources.Requests = resources.Limits
			} else if style == 1 && !d.oneIn(5) {
				*resources = corev1.ResourceRequirements{}
			}
		}
		for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
			for i := range containers {
				makeValid(&containers[i].Resources)
			}
		}
		if pod.Spec.Resources != nil {
			makeValid(pod.Spec.Resources)
		}
		if !d.oneIn(10) {
			pod.Status.QOSClass = ""
		}
		want := qos.GetPodQOS(pod)
		classes[want]++
		return accounting.QOSClass(pod), want, pod
	})
	for _, class := range []corev1.PodQOSClass{corev1.PodQOSGuaranteed, corev1.PodQOSBurstable, corev1.PodQOSBestEffort} {
		require.Greater(t, classes[class], 500, class)
	}
}

func TestTemplateRequestsAgree(t *testing.T) {
	eachAccounting(t, 9, 100, func(d dice, accounting podutil.Accounting, gate featuregate.FeatureGate) (_, _, _ any) {
		template := as[corev1.PodTemplateSpec](d.pod())
		if d.oneIn(5) {
			template.Spec.Containers[0].Resources = *as[corev1.ResourceRequirements](object{"limits": object{"cpu": "0.0001"}})
		}
		var opts podutil.TemplateOptions
		for range d.IntN(3) {
			opts.LimitRanges = append(opts.LimitRanges, as[corev1.LimitRange](object{"spec": object{"limits": d.list(2, func(int) any {
				item := object{"type": pick(d, "Container", "Container", "Pod")}
				for _, key := range []string{"max", "min", "default", "defaultRequest"} {
					d.maybe(3, item, key, func() any { return d.amounts() })
				}
				return item
			})}}))
		}
		if d.oneIn(3) {
			template.Spec.Overhead = nil
			opts.RuntimeClass = as[nodev1.RuntimeClass](object{"overhead": object{"podFixed": d.amounts()}})
		}
		if template.Spec.Resources != nil {
			// The API server refuses any other resource at pod level.
			for _, name := range []corev1.ResourceName{"ephemeral-storage", "example.com/gpu", "swap", "pids"} {
				delete(template.Spec.Resources.Requests, name)
				if name != "pids" || !target.AtLeast(v138) {
					delete(template.Spec.Resources.Limits, name)
				}
			}
		}
		return accounting.TemplateRequests(template, opts), peerTotals(createPod(t, template, opts), gate).Requests, []any{template, opts}
	})
}

// createPod takes a template through the API server's defaulting and admission.
func createPod(t *testing.T, template *corev1.PodTemplateSpec, opts podutil.TemplateOptions) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{Spec: *template.Spec.DeepCopy()}
	coreconversion.SetObjectDefaults_Pod(pod)
	internal := internalPod(t, pod)
	for _, limitRange := range opts.LimitRanges {
		limitRange = limitRange.DeepCopy()
		coreconversion.SetObjectDefaults_LimitRange(limitRange)
		require.NoError(t, limitranger.PodMutateLimitFunc(limitRange, internal))
	}
	defaultAfterAdmission(internal)
	created := &corev1.Pod{}
	require.NoError(t, coreconversion.Convert_core_Pod_To_v1_Pod(internal, created, nil))
	if opts.RuntimeClass != nil {
		created.Spec.Overhead = opts.RuntimeClass.Overhead.PodFixed
	}
	return created
}

func internalPod(t *testing.T, pod *corev1.Pod) *core.Pod {
	t.Helper()
	internal := &core.Pod{}
	require.NoError(t, coreconversion.Convert_v1_Pod_To_core_Pod(pod, internal, nil))
	return internal
}
