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

// include reports whether k selects a container of the given list.
func (k ContainerKinds) include(list ContainerKinds, c *corev1.Container) bool {
	if k &= list; k == Sidecars || k == OneOffInitContainers {
		return podutil.IsSidecar(c) == (k == Sidecars)
	}
	return k != 0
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
	list  ContainerKinds
	index int
}

func (p place) path(field string) string { return item("spec."+p.list.key(), p.index, field) }

func asContainer(c *corev1.EphemeralContainer) *corev1.Container {
	return (*corev1.Container)(&c.EphemeralContainerCommon)
}

// The rules walk a pod's containers by one running number, in plain loops:
// that is the hot path of inference, and a callback for each container shows.

func containerCount(spec *corev1.PodSpec) int {
	if spec == nil {
		return 0
	}
	return len(spec.Containers) + len(spec.InitContainers) + len(spec.EphemeralContainers)
}

// nth returns the nth container of the three lists, and the list that it is in.
func nth(spec *corev1.PodSpec, n int) (*corev1.Container, place) {
	if n < len(spec.Containers) {
		return &spec.Containers[n], place{RegularContainers, n}
	}
	if n -= len(spec.Containers); n < len(spec.InitContainers) {
		return &spec.InitContainers[n], place{InitContainers, n}
	}
	n -= len(spec.InitContainers)
	return asContainer(&spec.EphemeralContainers[n]), place{EphemeralContainers, n}
}

// Containers matches the containers for which uses returns true. It reports the path of each such container, followed by field.
func Containers(kinds ContainerKinds, field string, uses func(*corev1.Container) bool) PodRule {
	if uses == nil {
		return PodRule{}
	}
	return PodRule{finder: &containerRule{kinds, field, uses}}
}

type containerRule struct {
	kinds ContainerKinds
	field string
	uses  func(*corev1.Container) bool
}

func (r *containerRule) find(pod PodInfo, _ release.Version, found *paths) (matched bool) {
	for n := range containerCount(pod.Spec) {
		if c, at := nth(pod.Spec, n); r.kinds.include(at.list, c) && r.uses(c) {
			if matched = true; found == nil {
				break
			}
			found.add(at.path(r.field))
		}
	}
	return matched
}

// ContainerItems matches the items of a list in each container, such as its
// ports. list is that list's JSON name, items returns it, and field is the
// path to report below an item.
func ContainerItems[Item any](kinds ContainerKinds, list string, items func(*corev1.Container) []Item, field string, uses func(*Item) bool) PodRule {
	if items == nil || uses == nil {
		return PodRule{}
	}
	return PodRule{finder: &itemRule[Item]{kinds, list, field, items, uses}}
}

type itemRule[Item any] struct {
	kinds       ContainerKinds
	list, field string
	items       func(*corev1.Container) []Item
	uses        func(*Item) bool
}

func (r *itemRule[Item]) find(pod PodInfo, _ release.Version, found *paths) (matched bool) {
	for n := range containerCount(pod.Spec) {
		c, at := nth(pod.Spec, n)
		items := r.items(c)
		for i := range items {
			if r.kinds.include(at.list, c) && r.uses(&items[i]) {
				if matched = true; found == nil {
					return true
				}
				found.add(at.path(item(r.list, i, r.field)))
			}
		}
	}
	return matched
}
