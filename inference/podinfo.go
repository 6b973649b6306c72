// Package inference has the rules that find out whether a pod, or an update of a pod, uses a feature.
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
// built with. [FromJSON] and [FromUnstructured] keep the rest too, and the rules that name a field
// by its JSON path read either. [Rule.NeedsJSON] tells when that matters.
package inference

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/internal/late"
)

// PodInfo is a read-only view of the caller's pod. It is valid if Spec is set.
//
// To change a pod from [FromJSON] or [FromUnstructured], copy the PodInfo and point
// its Spec at a deep copy. The fields that this build lacks stay with their
// container by its name, and with their volume mount by its path. To compare two
// views, compare their Meta, Spec and Status. To store one, keep [PodInfo.Source].
type PodInfo struct {
	Meta   *metav1.ObjectMeta // may be nil
	Spec   *corev1.PodSpec
	Status *corev1.PodStatus // may be nil

	source *late.Source
}

// Update is a pod before and after a change. Copy, compare and store each as [PodInfo] says.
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
// without a spec, more than 16 MiB or 200 levels, thousands of nearly empty
// list items, and a quantity with more than 100 digits or an exponent beyond 99.
func FromJSON(pod []byte) (PodInfo, error) {
	typed, source, err := decode.Pod(pod)
	if err != nil {
		return PodInfo{}, err
	}
	info := FromPod(typed)
	info.source = late.NewSource(source)
	return info, nil
}

// FromUnstructured is [FromJSON] for a pod or a pod template from a dynamic
// client or informer, which keep every field that the API server sends. The
// view shares nothing with the object.
func FromUnstructured(pod runtime.Unstructured) (PodInfo, error) {
	if generic.IsNil(pod) {
		return PodInfo{}, errors.New("reading a pod: it is nil")
	}
	data, err := json.Marshal(pod.UnstructuredContent())
	if err != nil {
		return PodInfo{}, fmt.Errorf("reading a pod: %w", err)
	}
	return FromJSON(data)
}

// Source returns a copy of the JSON that the view was read from, with the
// fields that this build lacks. It is nil for a view of a typed pod, and it
// does not show changes that were made to the view since.
func (p PodInfo) Source() []byte { return p.source.JSON() }
