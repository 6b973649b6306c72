// Package inference finds what a pod, or an update of one, uses.
//
// A [PodInfo] is the input, from a typed pod, a template or JSON. A [Rule]
// looks for one thing in it and can name the fields where it found it. Rules
// are built from small parts ([Containers], [When], [SpecField],
// [ContainerChanges] and the like), joined with [AnyOf] and [AllOf], and
// limited to some releases with [Rule.Within].
//
// # Fields newer than the build
//
// A typed pod holds only the fields of the k8s.io/api that the program was
// built with. [FromJSON] keeps the rest too, and the rules that name a field
// by its JSON path read either. [Rule.NeedsJSON] tells when that matters.
package inference

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/late"
)

// PodInfo is a read-only view of the caller's pod. It is valid if Spec is set.
type PodInfo struct {
	Meta   *metav1.ObjectMeta // may be nil
	Spec   *corev1.PodSpec
	Status *corev1.PodStatus // may be nil

	source *late.Source
}

// Update is a pod before and after a change.
type Update struct {
	Old, New PodInfo
}

// FromPod views a pod, without copying it. A nil pod gives an invalid view.
func FromPod(pod *corev1.Pod) PodInfo {
	if pod == nil {
		return PodInfo{}
	}
	return PodInfo{Meta: &pod.ObjectMeta, Spec: &pod.Spec, Status: &pod.Status}
}

// FromTemplate views a pod template, without copying it. Field paths are
// relative to the template. A nil template gives an invalid view.
func FromTemplate(template *corev1.PodTemplateSpec) PodInfo {
	if template == nil {
		return PodInfo{}
	}
	return PodInfo{Meta: &template.ObjectMeta, Spec: &template.Spec}
}

// FromJSON reads a pod or a pod template, with the fields of every release,
// whichever k8s.io/api is in the build. It refuses another kind, an object
// without a spec, more than 16 MiB, 200 levels or 500,000 objects and lists,
// and a quantity with more than 100 digits or an exponent beyond 99.
func FromJSON(pod []byte) (PodInfo, error) {
	typed, source, err := decode.Pod(pod)
	if err != nil {
		return PodInfo{}, err
	}
	info := FromPod(typed)
	info.source = late.NewSource(source)
	return info, nil
}
