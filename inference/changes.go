package inference

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/byname"
	"github.com/nodefit/nodefit/release"
)

// ContainerChanges pairs an update's containers by name, and matches the pairs
// for which changed says so. It reports field, a path below the container in
// the new pod. A container that was added or removed has no pair, and an init
// container's kind is that in the old pod.
func ContainerChanges(kinds ContainerKinds, field string, changed func(before, after *corev1.Container) bool) UpdateRule {
	if changed == nil {
		return UpdateRule{}
	}
	name := func(c *corev1.Container) string { return c.Name }
	var rules []UpdateRule
	if kinds&RegularContainers != 0 {
		rules = append(rules, changesByName("spec.containers", field, name, changed,
			func(spec *corev1.PodSpec) []corev1.Container { return spec.Containers }))
	}
	if kinds&InitContainers != 0 {
		rules = append(rules, changesByName("spec.initContainers", field, name,
			func(before, after *corev1.Container) bool {
				return kinds.includesInit(before) && changed(before, after)
			},
			func(spec *corev1.PodSpec) []corev1.Container { return spec.InitContainers }))
	}
	if kinds&EphemeralContainers != 0 {
		rules = append(rules, changesByName("spec.ephemeralContainers", field,
			func(c *corev1.EphemeralContainer) string { return c.Name },
			func(before, after *corev1.EphemeralContainer) bool {
				return changed(asContainer(before), asContainer(after))
			},
			func(spec *corev1.PodSpec) []corev1.EphemeralContainer { return spec.EphemeralContainers }))
	}
	if len(rules) == 1 {
		return rules[0]
	}
	return AnyOf(rules...)
}

// VolumeChanges is [ContainerChanges] for volumes.
func VolumeChanges(field string, changed func(before, after *corev1.Volume) bool) UpdateRule {
	if changed == nil {
		return UpdateRule{}
	}
	return changesByName("spec.volumes", field, func(v *corev1.Volume) string { return v.Name }, changed,
		func(spec *corev1.PodSpec) []corev1.Volume { return spec.Volumes })
}

func changesByName[T any](list, field string, name func(*T) string, changed func(before, after *T) bool, items func(*corev1.PodSpec) []T) UpdateRule {
	return UpdateRule{find: func(update Update, _ release.Version, found *paths) (matched bool) {
		earlier, later := byname.In(items(update.Old.Spec), name), items(update.New.Spec)
		for i := range later {
			if before := earlier.Find(name(&later[i]), i); before != nil && changed(before, &later[i]) {
				if matched = true; found == nil {
					break
				}
				found.add(item(list, i, field))
			}
		}
		return matched
	}}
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
