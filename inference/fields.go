package inference

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/release"
)

// SpecField matches a pod whose spec sets the field at a dotted JSON path, such
// as "securityContext.runAsUser". With values, the field must be a string
// among them. The path may not cross a list or a map.
//
// The field need not exist in this build's k8s.io/api: see [Rule.NeedsJSON].
// One that does is set unless it is nil, empty, or zero without being a
// pointer. One that does not is set unless it is absent, null or an empty list.
func SpecField(path string, values ...string) PodRule {
	return topField("spec", func(pod PodInfo) *corev1.PodSpec { return pod.Spec }, path, values)
}

// StatusField is [SpecField] for the pod's status.
func StatusField(path string, values ...string) PodRule {
	return topField("status", func(pod PodInfo) *corev1.PodStatus { return pod.Status }, path, values)
}

func topField[Owner any](key string, ownerOf func(PodInfo) *Owner, path string, values []string) PodRule {
	field, values := late.NewField[Owner](path), slices.Clone(values)
	rule := When(key+"."+path, func(pod PodInfo) bool {
		owner := ownerOf(pod)
		return owner != nil && field.IsSet(owner, field.Root(pod.source).Key(key), values)
	})
	rule.needsJSON = !field.InBuild()
	return rule
}

// ContainerField is [SpecField] for a path below each container.
func ContainerField(kinds ContainerKinds, path string, values ...string) PodRule {
	field, values := late.NewField[corev1.Container](path), slices.Clone(values)
	return PodRule{needsJSON: !field.InBuild(), find: func(pod PodInfo, _ release.Version, found *paths) (matched bool) {
		root := field.Root(pod.source)
		if !field.InBuild() && !root.Exists() {
			return false
		}
		eachContainer(pod.Spec, kinds, func(at place, c *corev1.Container) bool {
			if !field.IsSet(c, at.in(root), values) {
				return true
			}
			if matched = true; found != nil {
				found.add(at.path(path))
			}
			return found != nil
		})
		return matched
	}}
}

// MountField is [SpecField] for a path below each volume mount.
func MountField(kinds ContainerKinds, path string, values ...string) PodRule {
	const list = "volumeMounts"
	field, values := late.NewField[corev1.VolumeMount](path), slices.Clone(values)
	return PodRule{needsJSON: !field.InBuild(), find: func(pod PodInfo, _ release.Version, found *paths) (matched bool) {
		root := field.Root(pod.source)
		if !field.InBuild() && !root.Exists() {
			return false
		}
		eachContainer(pod.Spec, kinds, func(at place, c *corev1.Container) bool {
			mounts := at.in(root).Key(list)
			for i := range c.VolumeMounts {
				if field.IsSet(&c.VolumeMounts[i], mounts.Index(i), values) {
					if matched = true; found == nil {
						return false
					}
					found.add(at.path(item(list, i, path)))
				}
			}
			return true
		})
		return matched
	}}
}

// in finds the container in its pod's JSON.
func (p place) in(root late.Node) late.Node {
	if !root.Exists() {
		return root
	}
	return root.Key("spec").Key(p.kind.key()).Index(p.index)
}
