package inference

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// ContainerKinds selects containers. Combine kinds with |.
type ContainerKinds uint8

// The kinds of container. Sidecars and one-off init containers share the list
// spec.initContainers, and InitContainers is both.
const (
	RegularContainers ContainerKinds = 1 << iota
	OneOffInitContainers
	Sidecars
	EphemeralContainers

	InitContainers = OneOffInitContainers | Sidecars
	AllContainers  = RegularContainers | InitContainers | EphemeralContainers
)

func (k ContainerKinds) includesInit(c *corev1.Container) bool {
	if podutil.IsSidecar(c) {
		return k&Sidecars != 0
	}
	return k&OneOffInitContainers != 0
}

// key is the JSON name of the list of one kind.
func (k ContainerKinds) key() string {
	switch k {
	case RegularContainers:
		return "containers"
	case InitContainers:
		return "initContainers"
	default:
		return "ephemeralContainers"
	}
}

// place is where a container stands in its pod.
type place struct {
	kind  ContainerKinds
	index int
}

func (p place) path(field string) string { return item("spec."+p.kind.key(), p.index, field) }

func asContainer(c *corev1.EphemeralContainer) *corev1.Container {
	return (*corev1.Container)(&c.EphemeralContainerCommon)
}

// eachContainer calls visit until it returns false.
func eachContainer(spec *corev1.PodSpec, kinds ContainerKinds, visit func(place, *corev1.Container) bool) {
	for i := 0; kinds&RegularContainers != 0 && i < len(spec.Containers); i++ {
		if !visit(place{RegularContainers, i}, &spec.Containers[i]) {
			return
		}
	}
	for i := 0; kinds&InitContainers != 0 && i < len(spec.InitContainers); i++ {
		if c := &spec.InitContainers[i]; kinds.includesInit(c) && !visit(place{InitContainers, i}, c) {
			return
		}
	}
	for i := 0; kinds&EphemeralContainers != 0 && i < len(spec.EphemeralContainers); i++ {
		if !visit(place{EphemeralContainers, i}, asContainer(&spec.EphemeralContainers[i])) {
			return
		}
	}
}

// Containers matches the containers for which uses says so, and reports field,
// a path below the container.
func Containers(kinds ContainerKinds, field string, uses func(*corev1.Container) bool) PodRule {
	if uses == nil {
		return PodRule{}
	}
	return PodRule{find: func(pod PodInfo, _ release.Version, found *paths) (matched bool) {
		eachContainer(pod.Spec, kinds, func(at place, c *corev1.Container) bool {
			if !uses(c) {
				return true
			}
			if matched = true; found != nil {
				found.add(at.path(field))
			}
			return found != nil
		})
		return matched
	}}
}

// ContainerItems matches the items of a list in each container, such as its
// ports. list is that list's JSON name, items returns it, and field is the
// path to report below an item.
func ContainerItems[Item any](kinds ContainerKinds, list string, items func(*corev1.Container) []Item, field string, uses func(*Item) bool) PodRule {
	if items == nil || uses == nil {
		return PodRule{}
	}
	return PodRule{find: func(pod PodInfo, _ release.Version, found *paths) (matched bool) {
		eachContainer(pod.Spec, kinds, func(at place, c *corev1.Container) bool {
			all := items(c)
			for i := range all {
				if uses(&all[i]) {
					if matched = true; found == nil {
						return false
					}
					found.add(at.path(item(list, i, field)))
				}
			}
			return true
		})
		return matched
	}}
}
