package inference

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/release"
)

// SpecField matches a pod whose spec sets the field at a dotted JSON path, such
// as "securityContext.runAsUser". With values, the field must be a string
// among them. The path may not cross a list or a map: [Rule.Err] reports one that
// can never match, and a descriptor with such a rule cannot be registered.
//
// The field need not exist in this build's k8s.io/api: see [Rule.NeedsJSON].
// A field that the build has counts as set unless it is nil, empty, or a zero value that is not behind a
// pointer. A field that the build lacks counts as set unless it is absent from the JSON, null, or an empty
// list.
func SpecField(path string, values ...string) PodRule {
	return topField("spec", func(pod PodInfo) *corev1.PodSpec { return pod.Spec }, path, values)
}

// StatusField is [SpecField] for the pod's status.
func StatusField(path string, values ...string) PodRule {
	return topField("status", func(pod PodInfo) *corev1.PodStatus { return pod.Status }, path, values)
}

func topField[Owner any](key string, ownerOf func(PodInfo) *Owner, path string, values []string) PodRule {
	field := late.NewField[Owner](path, values...)
	rule := When(key+"."+path, func(pod PodInfo) bool {
		root, possible := field.Root(pod.source)
		return possible && ownerOf(pod) != nil && field.IsSet(ownerOf(pod), root.At(key))
	})
	rule.caveats = &caveats{!field.InBuild(), field.Err()}
	return rule
}

// ContainerField is [SpecField] for a path below each container.
func ContainerField(kinds ContainerKinds, path string, values ...string) PodRule {
	r := &containerField{kinds, path, late.NewField[corev1.Container](path, values...)}
	return PodRule{finder: r, caveats: &caveats{!r.field.InBuild(), r.field.Err()}}
}

type containerField struct {
	kinds ContainerKinds
	path  string
	field *late.Field[corev1.Container]
}

func (r *containerField) find(pod PodInfo, _ release.Version, found *paths) (matched bool) {
	root, possible := r.field.Root(pod.source)
	written := pairContainers(pod.Spec, root)
	for n := 0; possible && n < containerCount(pod.Spec); n++ {
		if c, at := nth(pod.Spec, n); r.kinds.include(at.list, c) && r.field.IsSet(c, written.At(n)) {
			if matched = true; found == nil {
				break
			}
			found.add(at.path(r.path))
		}
	}
	return matched
}

// MountField is [SpecField] for a path below each volume mount.
func MountField(kinds ContainerKinds, path string, values ...string) PodRule {
	r := &mountField{kinds, path, late.NewField[corev1.VolumeMount](path, values...)}
	return PodRule{finder: r, caveats: &caveats{!r.field.InBuild(), r.field.Err()}}
}

type mountField struct {
	kinds ContainerKinds
	path  string
	field *late.Field[corev1.VolumeMount]
}

func (r *mountField) find(pod PodInfo, _ release.Version, found *paths) (matched bool) {
	const list = "volumeMounts"
	if r.path == late.BindMountOptions && r.field.InBuild() && !hasBindMountOptions(pod.Spec) {
		return false
	}
	root, possible := r.field.Root(pod.source)
	written := pairContainers(pod.Spec, root)
	for n := 0; possible && n < containerCount(pod.Spec); n++ {
		c, at := nth(pod.Spec, n)
		mounts := late.Pair(c.VolumeMounts, func(m *corev1.VolumeMount) string { return m.MountPath }, written.At(n).At(list), "mountPath")
		for i := range c.VolumeMounts {
			if r.kinds.include(at.list, c) && r.field.IsSet(&c.VolumeMounts[i], mounts.At(i)) {
				if matched = true; found == nil {
					return true
				}
				found.add(at.path(item(list, i, r.path)))
			}
		}
	}
	return matched
}

func hasBindMountOptions(spec *corev1.PodSpec) bool {
	for n := range containerCount(spec) {
		if c, _ := nth(spec, n); late.HasBindMountOptions(c.VolumeMounts) {
			return true
		}
	}
	return false
}

// pairContainers finds each container in its pod's JSON, in the order of nth.
func pairContainers(spec *corev1.PodSpec, pod decode.Raw) (all late.Pairs) {
	if spec == nil || pod == nil {
		return nil
	}
	name, written := func(c *corev1.Container) string { return c.Name }, pod.At("spec")
	all = make(late.Pairs, containerCount(spec))
	copy(all, late.Pair(spec.Containers, name, written.At(RegularContainers.key()), "name"))
	copy(all[len(spec.Containers):], late.Pair(spec.InitContainers, name, written.At(InitContainers.key()), "name"))
	copy(all[len(spec.Containers)+len(spec.InitContainers):], late.Pair(spec.EphemeralContainers,
		func(c *corev1.EphemeralContainer) string { return c.Name }, written.At(EphemeralContainers.key()), "name"))
	return all
}
