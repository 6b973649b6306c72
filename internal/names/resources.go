package names

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// IsHugePages reports whether a resource is huge pages of some size.
func IsHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// IsPodLevel reports whether a pod may request a resource as a whole (KEP-2837).
func IsPodLevel(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || IsHugePages(name)
}

// HasPodLevel reports whether a list names a resource that [IsPodLevel].
func HasPodLevel(list corev1.ResourceList) bool {
	for name := range list {
		if IsPodLevel(name) {
			return true
		}
	}
	return false
}

// IsLimitOnly reports whether a resource is one of those, new in 1.38, that
// can be limited but not requested.
func IsLimitOnly(name corev1.ResourceName) bool { return name == "pids" || name == "swap" }

// IsNative reports whether Kubernetes itself defines a resource: its name has
// no domain, or one under kubernetes.io.
func IsNative(name corev1.ResourceName) bool {
	return !strings.Contains(string(name), "/") || strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// IsExtended reports whether a name is that of an extended resource, such as
// example.com/gpu. It must also be valid as the name of a quota on requests.
func IsExtended(name corev1.ResourceName) bool {
	const quotaPrefix = corev1.DefaultResourceRequestsPrefix
	return !IsNative(name) && !strings.HasPrefix(string(name), quotaPrefix) &&
		len(validation.IsQualifiedName(quotaPrefix+string(name))) == 0
}
