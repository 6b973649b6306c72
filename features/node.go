package features

import "github.com/nodefit/nodefit/release"

// NodeConfiguration has everything that decides which features a node declares. The
// node need not exist. It can be compared with equality.Semantic, and stored as
// JSON. A copy shares the Runtime map, so clone that before you change it.
type NodeConfiguration struct {
	// Version is the kubelet's release. It is required.
	Version release.Version
	// FeatureGates are the kubelet's gates. Nil means the release's defaults.
	FeatureGates release.FeatureGate
	StaticConfig StaticConfiguration
	// Runtime says what the container runtime is and is not capable of. A
	// capability that is absent is unknown: its features are not declared,
	// and explanations say that they depend on the runtime.
	Runtime map[Capability]bool
}

// StaticConfiguration is the kubelet settings that features depend on.
type StaticConfiguration struct {
	// CPUManagerPolicy is "none" or "static". Empty means the kubelet's default, "none".
	CPUManagerPolicy string
}

// Capability is something that a container runtime reports it can do. Callers
// may define their own.
type Capability string

// The capabilities that the built-in features need.
const (
	RuntimeUserNamespacesHostNetwork Capability = "UserNamespacesHostNetwork"
	RuntimeMountOptions              Capability = "MountOptions"
	RuntimeSeccompProfileOCI         Capability = "SeccompProfileOCI"
	RuntimeCgroupMountMode           Capability = "CgroupMountMode"
	RuntimeCgroupNamespaces          Capability = "CgroupNamespaces"
	RuntimePodNetworkIsolated        Capability = "PodNetworkIsolated"
)
