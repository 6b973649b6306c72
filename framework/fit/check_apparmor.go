package fit

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
)

var appArmorCheck = check{
	name: "AppArmor",
	doc:  "Unknown if the pod asks for an AppArmor profile. The kubelet rejects it on a host without AppArmor, and the Node does not show that.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		paths := usesAppArmor.Paths(q.info, q.release)
		if len(paths) == 0 || q.isRunningAlready() {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			if p.isWindows() {
				return // A Windows kubelet does not look at the profile.
			}
			out.unknown(func() Reason {
				return Reason{
					Path:    paths[0],
					Summary: "does not show whether it has AppArmor",
					Problem: "the pod asks for an AppArmor profile, and a Node does not show whether its host has AppArmor and that profile",
					Remedy:  "check the node's image, and then skip the check AppArmor",
				}
			})
		}}, nil
	},
}

func confines(profile *corev1.AppArmorProfile) bool {
	return profile != nil && profile.Type != corev1.AppArmorProfileTypeUnconfined
}

var usesAppArmor = inference.AnyOf(
	inference.When("spec.securityContext.appArmorProfile", func(pod inference.PodInfo) bool {
		return pod.Spec.SecurityContext != nil && confines(pod.Spec.SecurityContext.AppArmorProfile)
	}),
	inference.Containers(inference.AllContainers, "securityContext.appArmorProfile", func(c *corev1.Container) bool {
		return c.SecurityContext != nil && confines(c.SecurityContext.AppArmorProfile)
	}),
	inference.When("metadata.annotations", func(pod inference.PodInfo) bool {
		for key, profile := range pod.Meta.Annotations {
			if strings.HasPrefix(key, "container.apparmor.security.beta.kubernetes.io/") && profile != "unconfined" {
				return true
			}
		}
		return false
	}),
)
