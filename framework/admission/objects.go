package admission

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/generic"
)

// podOf returns a valid view, with metadata.
func podOf(obj runtime.Object) (inference.PodInfo, error) {
	if generic.IsNil(obj) {
		return inference.PodInfo{}, errors.New("it is missing")
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		return inference.FromPod(obj), nil
	case *runtime.Unknown:
		return inference.FromJSON(obj.Raw)
	case runtime.Unstructured:
		return inference.FromUnstructured(obj)
	default:
		return inference.PodInfo{}, fmt.Errorf("it is a %T", obj)
	}
}
