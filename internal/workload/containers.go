package workload

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/generic"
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

// In returns the container at this place of a spec, which must have one there.
func (p Place) In(spec *corev1.PodSpec) *corev1.Container {
	if p.Init {
		return &spec.InitContainers[p.Index]
	}
	return &spec.Containers[p.Index]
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

// IsResized reports whether an update changes the resources of the pod or of one
// of its containers, or the size limit of a memory-backed emptyDir volume.
func IsResized(before, after *corev1.PodSpec) bool {
	return !equality.Semantic.DeepEqual(before.Resources, after.Resources) ||
		anyChanged(slices.Concat(before.Containers, before.InitContainers), slices.Concat(after.Containers, after.InitContainers),
			func(c *corev1.Container) string { return c.Name },
			func(a, b *corev1.Container) bool { return !equality.Semantic.DeepEqual(a.Resources, b.Resources) }) ||
		IsMemoryVolumeResized(before, after)
}

// IsMemoryVolumeResized reports whether an update changes the size limit of a memory-backed emptyDir volume.
func IsMemoryVolumeResized(before, after *corev1.PodSpec) bool {
	return anyChanged(before.Volumes, after.Volumes, func(v *corev1.Volume) string { return v.Name }, func(a, b *corev1.Volume) bool {
		var none resource.Quantity // A limit of zero is no limit.
		return a.EmptyDir != nil && b.EmptyDir != nil && b.EmptyDir.Medium == corev1.StorageMediumMemory &&
			!ptr.Deref(a.EmptyDir.SizeLimit, none).Equal(ptr.Deref(b.EmptyDir.SizeLimit, none))
	})
}

func anyChanged[T any](before, after []T, name func(*T) string, changed func(a, b *T) bool) bool {
	earlier := generic.ByName(before, name)
	for i := range after {
		if old := earlier.Find(name(&after[i]), i); old != nil && changed(old, &after[i]) {
			return true
		}
	}
	return false
}
