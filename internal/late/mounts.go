package late

import corev1 "k8s.io/api/core/v1"

// BindMountOptions is the one late field that is read for every volume mount of
// every pod, which by reflection took half the time of inference.
const BindMountOptions = "bindMountOptions"

// anyMount has the field BindMountOptions in every build. Of two embedded fields of
// one name Go chooses the shallower: the real one if k8s.io/api has it, and else the empty stand-in.
type anyMount struct {
	*corev1.VolumeMount
	oneLevelDeeper
}

type (
	oneLevelDeeper struct{ standIn }
	standIn        struct{ BindMountOptions []string }
)

// HasBindMountOptions reports whether one of the mounts sets that field. It is false if this build's types lack the field.
func HasBindMountOptions(mounts []corev1.VolumeMount) bool {
	for i := range mounts {
		if len(anyMount{VolumeMount: &mounts[i]}.BindMountOptions) > 0 {
			return true
		}
	}
	return false
}
