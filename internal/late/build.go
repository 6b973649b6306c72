package late

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/release"
)

// addedIn has, for each release after the oldest, a field that its k8s.io/api was the first to have.
var addedIn = map[string]interface{ InBuild() bool }{
	"1.36": NewField[corev1.PodSpec]("schedulingGroup"),
	"1.37": NewField[corev1.VolumeMount]("bindMountOptions"),
	"1.38": NewField[corev1.PodSpec]("podNetwork"),
}

// BuildKnows reports whether this build's k8s.io/api is at least as new as release v.
func BuildKnows(v release.Version) bool {
	marker, isLater := addedIn[v.Nearest().String()]
	return !isLater || marker.InBuild()
}
