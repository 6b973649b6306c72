package podutil

import (
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// differences names each way in which releases, and their feature gates, differ
// over a pod's resources. No other file of this package looks at a version or a gate.
type differences struct {
	// A pod can have resources of its own (KEP-2837), and they can be resized (KEP-5419).
	podLevel, podLevelResize bool
	// The CPU and memory of a pod's DRA claims count (KEP-5517).
	dra bool
	// A limit can be set on swap, and on the number of processes.
	swapLimits, pidLimits bool
	// Swap and pids can be limited but not requested, and their limits are not added up.
	limitOnlyResources bool
	// An init container's limit may not be above the pod-level one.
	initLimitsBounded bool
	// Pod-level defaults are filled in after admission, and not before.
	latePodLevelDefaults bool

	// Pod-level resources that name no resource do not decide the QoS class.
	emptyPodLevelIgnored bool
	// Pod-level resources decide the QoS class only if they name cpu or memory, and not for huge pages alone.
	qosNeedsCPUOrMemory bool

	// During a resize, the whole pod is totalled at each stage, and the largest total counts.
	// Otherwise each container counts with its own largest amounts.
	totalsEachStage bool
	// A running container that has left the spec still counts.
	countsDepartedContainers bool
	// A pod has a cpu or a memory limit only if every container has one above zero.
	limitNeedsEveryContainer bool
	// A DRA claim raises a limit, and creates one only for huge pages.
	claimsOnlyRaiseLimits bool

	// The pod-level amounts in the status include the overhead, which is therefore taken out of them.
	statusIncludesOverhead bool
	// The pod-level status.allocatedResources counts even without status.resources.
	allocatedCountsAlone bool
	// A resource is pod-level if the spec or the status has it. Otherwise only the spec decides,
	// and the spec's limits also stand during an infeasible resize if the status has none.
	statusNamesPodLevel bool
}

func differencesOf(v release.Version, featureGates release.FeatureGate) differences {
	enabled := func(name string) bool {
		on, _ := releases.BuiltinGateEnabled(v, featureGates, name) // A gate on which they panic has its default.
		return on
	}
	since137, since138 := v.Nearest().AtLeast(releases.V137), v.Nearest().AtLeast(releases.V138)
	return differences{
		podLevel:             enabled("PodLevelResources"),
		podLevelResize:       enabled("InPlacePodLevelResourcesVerticalScaling"),
		dra:                  enabled("DRANodeAllocatableResources"),
		swapLimits:           enabled("WorkloadControlledSwap"),
		pidLimits:            enabled("PerPodPIDLimit"),
		emptyPodLevelIgnored: enabled("PodLevelResourcesFixKubeletQOSClass"),
		initLimitsBounded:    enabled("PodLevelResourcesFixInitContainerLimits"),
		latePodLevelDefaults: enabled("PodLevelResourcesFixDefaulting"),

		totalsEachStage:       since137,
		statusNamesPodLevel:   since137,
		claimsOnlyRaiseLimits: since137 && !since138,

		limitOnlyResources:       since138,
		qosNeedsCPUOrMemory:      since138,
		countsDepartedContainers: since138,
		limitNeedsEveryContainer: since138,
		statusIncludesOverhead:   since138,
		allocatedCountsAlone:     since138,
	}
}
