package podutil

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/workload"
)

var qosResources = [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// QOSClass is [Accounting.QOSClass] in the latest release, with default gates.
func QOSClass(pod *corev1.Pod) corev1.PodQOSClass { return latestAccounting.QOSClass(pod) }

// QOSClass returns the class in the pod's status, or else the one that its
// resources give it, pod-level ones included. It expects a pod as the API
// server stores it: defaulted, and with no request above its limit. A nil pod
// is BestEffort.
func (a Accounting) QOSClass(pod *corev1.Pod) corev1.PodQOSClass {
	switch {
	case pod == nil:
		return corev1.PodQOSBestEffort
	case pod.Status.QOSClass != "":
		return pod.Status.QOSClass
	}
	var asksForSome, lacksGuarantee bool
	weigh := func(resources *corev1.ResourceRequirements) {
		for _, name := range qosResources {
			request, limit := resources.Requests[name], resources.Limits[name]
			asksForSome = asksForSome || !request.IsZero() || !limit.IsZero()
			lacksGuarantee = lacksGuarantee || limit.IsZero() || !request.Equal(limit)
		}
	}
	if a.orLatest().podLevelDecidesQOS(pod.Spec.Resources) {
		weigh(pod.Spec.Resources)
	} else {
		for _, c := range workload.Containers(&pod.Spec) {
			weigh(&c.Resources)
		}
	}
	switch {
	case !asksForSome:
		return corev1.PodQOSBestEffort
	case lacksGuarantee:
		return corev1.PodQOSBurstable
	default:
		return corev1.PodQOSGuaranteed
	}
}

// SpecQOSClass returns the class that the API server would give a new pod with
// this spec, in which a limit stands in for a missing request. Unlike
// [Accounting.QOSClass] it suits a template, or a pod that is about to be resized.
func (a Accounting) SpecQOSClass(spec *corev1.PodSpec) corev1.PodQOSClass {
	return a.QOSClass(withoutStatus(a.DefaultResources(spec, TemplateOptions{})))
}

func (a Accounting) podLevelDecidesQOS(resources *corev1.ResourceRequirements) bool {
	if !a.podLevel || resources == nil {
		return false
	}
	if !a.qosNeedsCPUOrMemory {
		return !a.emptyPodLevelIgnored || names.HasPodLevel(resources.Requests) || names.HasPodLevel(resources.Limits)
	}
	for _, name := range qosResources {
		_, requested := resources.Requests[name]
		_, limited := resources.Limits[name]
		if requested || limited {
			return true
		}
	}
	return !a.emptyPodLevelIgnored && len(resources.Requests)+len(resources.Limits) == 0
}
