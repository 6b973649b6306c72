package fit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/podutil"
)

const recreate = "recreate the pod with the new resources"

var resizablePodCheck = resizeCheck{
	name:    "ResizablePod",
	doc:     "Refused for a static or a Windows pod, one whose status shows a node without support (before 1.38), and one with pod-level resources while their gate is off.",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		if podutil.IsMirrorPod(r.old) {
			out.refuse(nil, "the pod is static", "a static pod cannot be resized through the API", "edit the pod's manifest on its node")
		}
		if system := r.old.Spec.OS; system != nil && system.Name == corev1.Windows {
			out.refuse(specPath("os", "name"), "the pod is for Windows", "a Windows pod cannot be resized", recreate)
		}
		// A kubelet that can resize reports the resources of each running container.
		statuses := r.old.Status.ContainerStatuses
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil }); r.resizeNeedsStatus && i >= 0 && statuses[i].Resources == nil {
			out.refuse(field.NewPath("status", "containerStatuses").Index(i).Child("resources"), "the node does not support resizing",
				"the status of running container "+statuses[i].Name+" has no resources, which shows that its kubelet cannot resize it",
				"upgrade the kubelet, or "+recreate)
		}
		if !r.podLevelResize && hasAmounts(r.old.Spec.Resources) {
			out.refuse(specPath("resources"), "the pod has pod-level resources",
				"a pod with pod-level resources cannot be resized at all while the feature gate "+features.InPlacePodLevelResourcesVerticalScaling+" is off",
				"turn the gate on, or "+recreate)
		}
	},
}

func hasAmounts(resources *corev1.ResourceRequirements) bool {
	return resources != nil && len(resources.Requests)+len(resources.Limits) > 0
}

var resizeQOSCheck = resizeCheck{
	name:    "QOSClass",
	doc:     "Refused if the new resources would give the pod another QoS class.",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		before, after := r.accounting.QOSClass(r.old), r.accounting.QOSClass(&corev1.Pod{Spec: r.pod.Spec})
		if before == after {
			return
		}
		remedy := map[corev1.PodQOSClass]string{
			corev1.PodQOSGuaranteed: "keep each CPU and memory request equal to its limit, or ",
			corev1.PodQOSBurstable:  "keep some request above zero and some request below its limit, or ",
		}[before]
		out.refuse(field.NewPath("spec"), "the QoS class would change",
			fmt.Sprintf("the pod's QoS class is %s and would become %s, which a resize may not cause", before, after), remedy+recreate)
	},
}

// repeatedAdmission is the checks of a new pod that a resize meets again.
var repeatedAdmission = []resizeCheck{
	{name: validResourcesAdmission.name, outcome: Refused, judge: func(r *resizing, out *report) {
		// A pod that was stored before a rule was tightened stays exempt from it.
		var exemptInitLimits, exemptHugePages bool
		for _, invalid := range r.accounting.InvalidAmounts(&r.old.Spec) {
			exemptInitLimits = exemptInitLimits || isInitLimit(invalid.Path)
			exemptHugePages = exemptHugePages || isHugePages(invalid.Path)
		}
		reportInvalid(slices.DeleteFunc(r.accounting.InvalidAmounts(&r.pod.Spec), func(invalid podutil.InvalidAmount) bool {
			return exemptInitLimits && isInitLimit(invalid.Path) || exemptHugePages && isHugePages(invalid.Path)
		}), out)
	}},
	{name: limitRangeAdmission.name, outcome: Refused, judge: func(r *resizing, out *report) {
		var exempt *corev1.Pod
		if r.limitRangesSkipUnchanged && sameContainers(&r.old.Spec, &r.pod.Spec) {
			exempt = r.old
		}
		r.judgeLimitRanges(r.limitRangesFor(r.old), r.pod, exempt, out)
	}},
}

func isInitLimit(path string) bool {
	return strings.HasPrefix(path, "spec.initContainers") && strings.Contains(path, ".limits[")
}

func isHugePages(path string) bool { return strings.Contains(path, "["+corev1.ResourceHugePagesPrefix) }
