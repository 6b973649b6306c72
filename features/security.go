package features

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

func bindMountOptions() Descriptor {
	return Descriptor{
		Name:       VolumeBindMountOptions,
		Doc:        "Mounts a volume into a container with options such as noexec.",
		Since:      releases.V137,
		Gates:      []string{VolumeBindMountOptions},
		Runtime:    []Capability{RuntimeMountOptions},
		Scheduling: inference.MountField(inference.AllContainers, "bindMountOptions"),
	}
}

func ociSeccompProfiles() Descriptor {
	fromRegistry := func(profile *corev1.SeccompProfile) bool { return profile != nil && profile.Type == "OCI" }
	return Descriptor{
		Name:    SecurityProfileOCI,
		Doc:     "Pulls a seccomp profile from an OCI registry.",
		Since:   releases.V138,
		Gates:   []string{SecurityProfileOCI},
		Runtime: []Capability{RuntimeSeccompProfileOCI},
		Scheduling: inference.AnyOf(
			inference.When("spec.securityContext.seccompProfile.type", func(pod inference.PodInfo) bool {
				return pod.Spec.SecurityContext != nil && fromRegistry(pod.Spec.SecurityContext.SeccompProfile)
			}),
			inference.Containers(inference.AllContainers, "securityContext.seccompProfile.type", func(c *corev1.Container) bool {
				return c.SecurityContext != nil && fromRegistry(c.SecurityContext.SeccompProfile)
			}),
		),
	}
}

func mldsaCertificates() Descriptor {
	return Descriptor{
		Name:  PodCertificateMLDSA,
		Doc:   "Issues a pod certificate with an ML-DSA key.",
		Since: releases.V138,
		Gates: []string{PodCertificateMLDSA},
		Scheduling: inference.Func(func(pod inference.PodInfo, _ release.Version) (paths []string) {
			for i := range pod.Spec.Volumes {
				projected := pod.Spec.Volumes[i].Projected
				for j := 0; projected != nil && j < len(projected.Sources); j++ {
					if certificate := projected.Sources[j].PodCertificate; certificate != nil {
						switch certificate.KeyType {
						case "MLDSA44", "MLDSA65", "MLDSA87":
							paths = append(paths, field.NewPath("spec", "volumes").Index(i).Child("projected", "sources").Index(j).Child("podCertificate", "keyType").String())
						}
					}
				}
			}
			return paths
		}),
	}
}
