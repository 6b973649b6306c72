package workload

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Place is where a container stands in its pod.
type Place struct {
	Init  bool
	Index int
}

// Path returns a path like spec.initContainers[1].
func (p Place) Path() *field.Path {
	if p.Init {
		return field.NewPath("spec", "initContainers").Index(p.Index)
	}
	return field.NewPath("spec", "containers").Index(p.Index)
}

// Containers yields a pod's regular containers, and then its init containers.
// It leaves out ephemeral containers, which have no resources and no ports.
func Containers(spec *corev1.PodSpec) iter.Seq2[Place, *corev1.Container] {
	return func(yield func(Place, *corev1.Container) bool) {
		for n, list := range [...][]corev1.Container{spec.Containers, spec.InitContainers} {
			for i := range list {
				if !yield(Place{Init: n == 1, Index: i}, &list[i]) {
					return
				}
			}
		}
	}
}
