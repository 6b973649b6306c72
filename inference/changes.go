package inference

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/generic"
	"github.com/nodefit/nodefit/release"
)

// ContainerChanges pairs an update's containers by name, and matches the pairs for which changed returns true.
// It reports field, a path below the container in
// the new pod. A container that was added or removed has no pair, and an init
// container's kind is that in the old pod.
func ContainerChanges(kinds ContainerKinds, field string, changed func(before, after *corev1.Container) bool) UpdateRule {
	if changed == nil {
		return UpdateRule{}
	}
	name := func(c *corev1.Container) string { return c.Name }
	var rules []UpdateRule
	if kinds&RegularContainers != 0 {
		rules = append(rules, UpdateRule{finder: &pairing[corev1.Container]{
			list: "spec.containers", field: field, name: name, changed: changed,
			items: func(spec *corev1.PodSpec) []corev1.Container { return spec.Containers },
		}})
	}
	if kinds&InitContainers != 0 {
		rules = append(rules, UpdateRule{finder: &pairing[corev1.Container]{
			list: "spec.initContainers", field: field, name: name,
			changed: func(before, after *corev1.Container) bool {
				return kinds.include(InitContainers, before) && changed(before, after)
			},
			items: func(spec *corev1.PodSpec) []corev1.Container { return spec.InitContainers },
		}})
	}
	if kinds&EphemeralContainers != 0 {
		rules = append(rules, UpdateRule{finder: &pairing[corev1.EphemeralContainer]{
			list: "spec.ephemeralContainers", field: field,
			name: func(c *corev1.EphemeralContainer) string { return c.Name },
			changed: func(before, after *corev1.EphemeralContainer) bool {
				return changed(asContainer(before), asContainer(after))
			},
			items: func(spec *corev1.PodSpec) []corev1.EphemeralContainer { return spec.EphemeralContainers },
		}})
	}
	return AnyOf(rules...)
}

// VolumeChanges is [ContainerChanges] for volumes.
func VolumeChanges(field string, changed func(before, after *corev1.Volume) bool) UpdateRule {
	if changed == nil {
		return UpdateRule{}
	}
	return UpdateRule{finder: &pairing[corev1.Volume]{
		list: "spec.volumes", field: field, changed: changed,
		name:  func(v *corev1.Volume) string { return v.Name },
		items: func(spec *corev1.PodSpec) []corev1.Volume { return spec.Volumes },
	}}
}

// pairing compares the items of one list, old with new, by name.
type pairing[T any] struct {
	list, field string
	items       func(*corev1.PodSpec) []T
	name        func(*T) string
	changed     func(before, after *T) bool
}

func (p *pairing[T]) find(update Update, _ release.Version, found *paths) (matched bool) {
	if !update.IsValid() {
		return false
	}
	earlier, later := generic.ByName(p.items(update.Old.Spec), p.name), p.items(update.New.Spec)
	for i := range later {
		if before := earlier.Find(p.name(&later[i]), i); before != nil && p.changed(before, &later[i]) {
			if matched = true; found == nil {
				break
			}
			found.add(item(p.list, i, p.field))
		}
	}
	return matched
}

// EqualResources compares by value: 1 equals 1000m, and a nil list equals an
// empty one. A nil pointer equals only another.
func EqualResources(a, b *corev1.ResourceRequirements) bool {
	if a == nil || b == nil {
		return a == b
	}
	return equalAmounts(a.Requests, b.Requests) && equalAmounts(a.Limits, b.Limits) && slices.Equal(a.Claims, b.Claims)
}

func equalAmounts(a, b corev1.ResourceList) bool {
	if len(a) != len(b) {
		return false
	}
	// Most lists hold just these two, and two look-ups cost less than ranging over a map.
	unseen := len(a)
	for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if x, ok := a[name]; ok {
			if y, ok := b[name]; !ok || x != y && x.Cmp(y) != 0 {
				return false
			}
			unseen--
		}
	}
	if unseen == 0 {
		return true
	}
	for name, x := range a {
		if y, ok := b[name]; !ok || x.Cmp(y) != 0 {
			return false
		}
	}
	return true
}
