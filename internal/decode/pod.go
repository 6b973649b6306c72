package decode

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/text"
)

// MaxObjectSize is the most JSON that one object may take, in bytes. The API
// server accepts 3 MiB, and indentation multiplies that.
const MaxObjectSize = 16 << 20

// ErrObjectTooLarge refuses an object over [MaxObjectSize].
var ErrObjectTooLarge = fmt.Errorf("the object is larger than %d MiB", MaxObjectSize>>20)

// Pod decodes a pod or a pod template. It also returns a private UTF-8 copy of
// the JSON, for the fields that this build's types lack.
func Pod(data []byte) (*corev1.Pod, []byte, error) {
	pod, data, err := decodePod(data)
	if err != nil {
		return nil, nil, fmt.Errorf("reading a pod: %w", err)
	}
	return pod, data, nil
}

func decodePod(data []byte) (*corev1.Pod, []byte, error) {
	if len(data) > MaxObjectSize {
		return nil, nil, ErrObjectTooLarge
	}
	data, err := TextBytes(data)
	if err != nil {
		return nil, nil, err
	}
	var pod struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            *corev1.PodSpec   `json:"spec"`
		Status          corev1.PodStatus  `json:"status"`
	}
	switch err := JSON(data, &pod); {
	case pod.Kind != "" && pod.Kind != "Pod":
		return nil, nil, fmt.Errorf("the kind is %s, not Pod", text.Quote(pod.Kind))
	case pod.APIVersion != "" && pod.APIVersion != "v1":
		return nil, nil, fmt.Errorf("the apiVersion is %s, not v1", text.Quote(pod.APIVersion))
	case err != nil:
		return nil, nil, err
	case pod.Spec == nil:
		return nil, nil, errors.New("it has no spec")
	}
	return &corev1.Pod{TypeMeta: pod.TypeMeta, ObjectMeta: pod.Metadata, Spec: *pod.Spec, Status: pod.Status}, data, nil
}
