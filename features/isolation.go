package features

import (
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
)

func hostNetworkUserNamespaces() Descriptor {
	return Descriptor{
		Name:    UserNamespacesHostNetworkSupport,
		Doc:     "Runs a pod in its own user namespace on the host's network.",
		Since:   releases.V136,
		Gates:   []string{UserNamespacesHostNetworkSupport},
		Runtime: []Capability{RuntimeUserNamespacesHostNetwork},
		Scheduling: inference.When("spec.hostUsers", func(pod inference.PodInfo) bool {
			return pod.Spec.HostNetwork && pod.Spec.HostUsers != nil && !*pod.Spec.HostUsers
		}),
	}
}

func isolatedNetwork() Descriptor {
	return Descriptor{
		Name:       NetworkIsolatedPods,
		Doc:        "Runs a pod that is attached to no network.",
		Since:      releases.V138,
		Gates:      []string{NetworkIsolatedPods},
		Runtime:    []Capability{RuntimePodNetworkIsolated},
		Scheduling: inference.SpecField("podNetwork", "Isolated"),
	}
}

func cgroupNamespaces() Descriptor {
	return Descriptor{
		Name:       CgroupNamespacesSupport,
		Doc:        "Lets a container choose between the host's cgroup namespace and its own.",
		Since:      releases.V138,
		Gates:      []string{CgroupNamespacesSupport},
		Runtime:    []Capability{RuntimeCgroupNamespaces},
		Scheduling: inference.ContainerField(inference.RegularContainers|inference.InitContainers, "hostCgroupNamespace"),
	}
}

func cgroupOptions() Descriptor {
	return Descriptor{
		Name:       CgroupOptions,
		Doc:        "Lets a container choose how its cgroup file system is mounted.",
		Since:      releases.V138,
		Gates:      []string{CgroupOptions},
		Runtime:    []Capability{RuntimeCgroupMountMode},
		Scheduling: inference.ContainerField(inference.AllContainers, "securityContext.cgroupOptions.mountMode"),
	}
}

func pidLimit() Descriptor {
	return Descriptor{
		Name:  PerPodPIDLimit,
		Doc:   "Enforces a pod's own limit on its number of processes.",
		Since: releases.V138,
		Gates: []string{PerPodPIDLimit},
		Scheduling: inference.When("spec.resources.limits[pids]", func(pod inference.PodInfo) (limited bool) {
			if pod.Spec.Resources != nil {
				_, limited = pod.Spec.Resources.Limits["pids"]
			}
			return limited
		}),
	}
}
