package conformance

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/cm"
)

// resourceManagerOf returns a value that no constructor takes: this kubelet reads the policies from its config.
func resourceManagerOf(cm.NodeConfig) struct{} { return struct{}{} }

func actuatedResources(_ *corev1.Pod, c *corev1.Container) corev1.ResourceRequirements {
	return c.Resources
}
