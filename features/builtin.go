package features

import (
	"slices"
	"strings"
)

// The names of the built-in features.
const (
	CgroupNamespacesSupport                      = "CgroupNamespacesSupport"
	CgroupOptions                                = "CgroupOptions"
	DRAExtraNodeAllocatableResources             = "DRAExtraNodeAllocatableResources"
	DRANodeAllocatableResources                  = "DRANodeAllocatableResources"
	DRAOptionalNodeOperations                    = "DRAOptionalNodeOperations"
	DynamicContainers                            = "DynamicContainers"
	DynamicNodeLocalEphemeralVolumes             = "DynamicNodeLocalEphemeralVolumes"
	ExtendWebSocketsToKubelet                    = "ExtendWebSocketsToKubelet"
	GuaranteedQoSPodCPUResize                    = "GuaranteedQoSPodCPUResize"
	InPlacePodLevelResourcesVerticalScaling      = "InPlacePodLevelResourcesVerticalScaling"
	InPlacePodVerticalScalingInitContainers      = "InPlacePodVerticalScalingInitContainers"
	InPlacePodVerticalScalingMemoryBackedVolumes = "InPlacePodVerticalScalingMemoryBackedVolumes"
	NetworkIsolatedPods                          = "NetworkIsolatedPods"
	PerPodPIDLimit                               = "PerPodPIDLimit"
	PodCertificateMLDSA                          = "PodCertificateMLDSA"
	RestartAllContainersOnContainerExits         = "RestartAllContainersOnContainerExits"
	SecurityProfileOCI                           = "SecurityProfileOCI"
	UserNamespacesHostNetworkSupport             = "UserNamespacesHostNetworkSupport"
	VolumeBindMountOptions                       = "VolumeBindMountOptions"
)

// Builtin returns a fresh copy of Kubernetes' own features, sorted by name.
// A feature that Kubernetes dropped stays here, with a MaxVersion.
func Builtin() []Descriptor {
	all := []Descriptor{
		cgroupNamespaces(), cgroupOptions(), hostNetworkUserNamespaces(), isolatedNetwork(), pidLimit(),
		bindMountOptions(), mldsaCertificates(), ociSeccompProfiles(),
		restartAllContainers(), dynamicContainers(), dynamicVolumes(), kubeletWebSockets(),
		guaranteedCPUResize(), podLevelResize(), initContainerResize(), memoryVolumeResize(),
		draNodeAllocatable(), draExtraNodeAllocatable(), draOptionalOperations(),
	}
	slices.SortFunc(all, func(a, b Descriptor) int { return strings.Compare(a.Name, b.Name) })
	return all
}
