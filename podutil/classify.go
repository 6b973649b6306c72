// Package podutil classifies pods and totals their resources.
//
// Every function accepts nil and leaves its arguments unchanged. The
// predicates ([IsDaemonSetPod], [IsStaticPod] and the like) tell which pods would be recreated on another
// node. [PodRequests] and [Accounting] give the
// totals that a release's scheduler works with.
package podutil

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// DaemonSetPodAnnotationKey with the value "true" makes a pod count as a
// DaemonSet's, whatever its controller is.
const DaemonSetPodAnnotationKey = "cluster-autoscaler.kubernetes.io/daemonset-pod"

const configSourceAnnotationKey = "kubernetes.io/config.source"

// Controller returns the API group and the kind of the pod's controller, and
// whether it has one.
func Controller(pod *corev1.Pod) (schema.GroupKind, bool) {
	if pod == nil {
		return schema.GroupKind{}, false
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return schema.GroupKind{}, false
	}
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), true
}

// IsUncontrolled reports whether the pod has no controller, so that nothing
// brings it back once it is deleted.
func IsUncontrolled(pod *corev1.Pod) bool {
	_, controlled := Controller(pod)
	return pod != nil && !controlled
}

// IsDaemonSetPod reports whether the pod's controller is a DaemonSet of any
// API group, or the pod has [DaemonSetPodAnnotationKey] set to "true".
// [Controller] gives the group.
func IsDaemonSetPod(pod *corev1.Pod) bool {
	controller, _ := Controller(pod)
	return controller.Kind == "DaemonSet" || pod != nil && pod.Annotations[DaemonSetPodAnnotationKey] == "true"
}

// IsMirrorPod reports whether the pod has the annotation
// kubernetes.io/config.mirror, with any value.
func IsMirrorPod(pod *corev1.Pod) (mirror bool) {
	if pod != nil {
		_, mirror = pod.Annotations[corev1.MirrorPodAnnotationKey]
	}
	return mirror
}

// IsStaticPod reports whether the annotation kubernetes.io/config.source is
// present and not "api".
func IsStaticPod(pod *corev1.Pod) bool {
	if pod == nil {
		return false
	}
	source, present := pod.Annotations[configSourceAnnotationKey]
	return present && source != "api"
}

// IsOwnedByNode reports whether the pod's controller is a Node.
func IsOwnedByNode(pod *corev1.Pod) bool {
	controller, _ := Controller(pod)
	return controller == schema.GroupKind{Kind: "Node"}
}

// IsTiedToNode reports whether the pod belongs to its node, and so cannot move to another one: it is a
// DaemonSet, mirror or static pod, or a Node owns it.
func IsTiedToNode(pod *corev1.Pod) bool {
	return IsDaemonSetPod(pod) || IsMirrorPod(pod) || IsStaticPod(pod) || IsOwnedByNode(pod)
}

// IsFinished reports whether the pod has succeeded or failed.
func IsFinished(pod *corev1.Pod) bool {
	return pod != nil && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
}

// IsTerminating reports whether the pod's deletion has been requested.
func IsTerminating(pod *corev1.Pod) bool { return pod != nil && pod.DeletionTimestamp != nil }

// IsSidecar reports whether an init container keeps running beside the regular ones (KEP-753). Do not ask it
// about a regular container, which may have the
// same restart policy.
func IsSidecar(initContainer *corev1.Container) bool {
	return initContainer != nil && initContainer.RestartPolicy != nil &&
		*initContainer.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// FilterRecreatablePods returns, in order, the pods that are not DaemonSet,
// mirror or static pods, nor nil. The slice is new; the pods are the caller's own.
func FilterRecreatablePods(pods []*corev1.Pod) []*corev1.Pod {
	kept := make([]*corev1.Pod, 0, len(pods))
	for _, pod := range pods {
		if pod != nil && !IsDaemonSetPod(pod) && !IsMirrorPod(pod) && !IsStaticPod(pod) {
			kept = append(kept, pod)
		}
	}
	return kept
}

// ClearPodNodeNames returns deep copies of the pods, in order, without
// spec.nodeName. A copy shares nothing with its original. Nil entries stay nil.
func ClearPodNodeNames(pods []*corev1.Pod) []*corev1.Pod {
	copies := make([]*corev1.Pod, len(pods))
	for i, pod := range pods {
		if pod != nil {
			copies[i] = pod.DeepCopy()
			copies[i].Spec.NodeName = ""
		}
	}
	return copies
}
