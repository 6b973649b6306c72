package features

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
)

func restartAllContainers() Descriptor {
	return Descriptor{
		Name:  RestartAllContainersOnContainerExits,
		Doc:   "Restarts all of a pod's containers when one exits with a chosen code.",
		Since: releases.V135,
		Gates: []string{RestartAllContainersOnContainerExits},
		Scheduling: inference.ContainerItems(inference.RegularContainers|inference.InitContainers,
			"restartPolicyRules", func(c *corev1.Container) []corev1.ContainerRestartRule { return c.RestartPolicyRules },
			"action", func(rule *corev1.ContainerRestartRule) bool { return rule.Action == "RestartAllContainers" }),
	}
}

func dynamicContainers() Descriptor {
	return Descriptor{
		Name:  DynamicContainers,
		Doc:   "Adds, removes and reorders the containers of a running pod.",
		Since: releases.V138,
		Gates: []string{DynamicContainers},
		Update: inference.WhenUpdate("spec.containers", func(u inference.Update) bool {
			return !sameNames(u.Old.Spec.Containers, u.New.Spec.Containers, func(c *corev1.Container) string { return c.Name })
		}),
	}
}

func dynamicVolumes() Descriptor {
	return Descriptor{
		Name:  DynamicNodeLocalEphemeralVolumes,
		Doc:   "Adds, removes and reorders the node-local volumes of a running pod.",
		Since: releases.V138,
		Gates: []string{DynamicNodeLocalEphemeralVolumes},
		Update: inference.WhenUpdate("spec.volumes", func(u inference.Update) bool {
			return !sameNames(u.Old.Spec.Volumes, u.New.Spec.Volumes, func(v *corev1.Volume) string { return v.Name })
		}),
	}
}

// sameNames compares by position, through pointers because the items are large.
func sameNames[T any](before, after []T, name func(*T) string) bool {
	same := len(before) == len(after)
	for i := 0; same && i < len(before); i++ {
		same = name(&before[i]) == name(&after[i])
	}
	return same
}

func kubeletWebSockets() Descriptor {
	return Descriptor{
		Name:  ExtendWebSocketsToKubelet,
		Doc:   "Serves exec, attach and port-forward over WebSockets itself.",
		Since: releases.V136,
		Gates: []string{ExtendWebSocketsToKubelet},
	}
}
