package features

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

func guaranteedCPUResize() Descriptor {
	return Descriptor{
		Name:       GuaranteedQoSPodCPUResize,
		Doc:        "Changes the CPU of a running pod of the Guaranteed QoS class.",
		Since:      releases.V135,
		MaxVersion: releases.V135,
		StaticConfig: []StaticNeed{
			{CPUManagerPolicy: "none"},
			{CPUManagerPolicy: "static", Gates: []string{"InPlacePodVerticalScalingExclusiveCPUs"}},
		},
		Update: inference.AllOf(
			// Kubernetes treats a pod without a status as Guaranteed here.
			inference.WhenUpdate("status.qosClass", func(u inference.Update) bool {
				return u.Old.Status == nil || u.Old.Status.QOSClass == corev1.PodQOSGuaranteed
			}),
			inference.ContainerChanges(inference.RegularContainers, "resources.requests[cpu]", func(before, after *corev1.Container) bool {
				return !before.Resources.Requests[corev1.ResourceCPU].Equal(after.Resources.Requests[corev1.ResourceCPU])
			}),
		),
	}
}

func podLevelResize() Descriptor {
	return Descriptor{
		Name:  InPlacePodLevelResourcesVerticalScaling,
		Doc:   "Changes the pod-level resources of a running pod.",
		Since: releases.V135,
		Gates: []string{InPlacePodLevelResourcesVerticalScaling},
		Update: inference.WhenUpdate("spec.resources", func(u inference.Update) bool {
			return !inference.EqualResources(u.Old.Spec.Resources, u.New.Spec.Resources)
		}),
	}
}

func initContainerResize() Descriptor {
	return Descriptor{
		Name:  InPlacePodVerticalScalingInitContainers,
		Doc:   "Changes the resources of an init container that is not a sidecar.",
		Since: releases.V136,
		Gates: []string{InPlacePodVerticalScalingInitContainers},
		Update: inference.ContainerChanges(inference.OneOffInitContainers, "resources", func(before, after *corev1.Container) bool {
			return !inference.EqualResources(&before.Resources, &after.Resources)
		}),
	}
}

func memoryVolumeResize() Descriptor {
	return Descriptor{
		Name:  InPlacePodVerticalScalingMemoryBackedVolumes,
		Doc:   "Changes the size limit of a running pod's memory-backed emptyDir volume.",
		Since: releases.V137,
		Gates: []string{InPlacePodVerticalScalingMemoryBackedVolumes},
		Update: inference.AnyOf(
			inference.Func(sizeLimitsChangedInPlace).Within(releases.V137, releases.V137),
			inference.VolumeChanges("emptyDir.sizeLimit", func(before, after *corev1.Volume) bool {
				if !inMemory(before) || !inMemory(after) {
					return false
				}
				was, is := before.EmptyDir.SizeLimit, after.EmptyDir.SizeLimit
				return was != is && (was == nil || is == nil || !was.Equal(*is))
			}).Within(releases.V138, release.Version{}),
		),
	}
}

// sizeLimitsChangedInPlace is 1.37's rule. It pairs volumes by position, and
// does not count a limit that is added or removed.
func sizeLimitsChangedInPlace(u inference.Update, _ release.Version) (paths []string) {
	if len(u.Old.Spec.Volumes) != len(u.New.Spec.Volumes) {
		return nil
	}
	for i := range u.New.Spec.Volumes {
		before, after := &u.Old.Spec.Volumes[i], &u.New.Spec.Volumes[i]
		if inMemory(after) && before.EmptyDir != nil && before.Name == after.Name {
			if was, is := before.EmptyDir.SizeLimit, after.EmptyDir.SizeLimit; was != nil && is != nil && !was.Equal(*is) {
				paths = append(paths, field.NewPath("spec", "volumes").Index(i).Child("emptyDir", "sizeLimit").String())
			}
		}
	}
	return paths
}

func inMemory(v *corev1.Volume) bool {
	return v.EmptyDir != nil && v.EmptyDir.Medium == corev1.StorageMediumMemory
}
