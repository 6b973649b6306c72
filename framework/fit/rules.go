package fit

import (
	"cmp"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// rules names each way in which releases and their gates differ.
type rules struct {
	declaredFeatures  bool // KEP-5328
	podLevelResources bool // KEP-2837
	// Tolerations may compare numbers, with Gt and Lt (KEP-5471).
	numericTolerations bool
	// A pod affinity term over kubernetes.io/hostname looks at the node itself,
	// and not at all the nodes that share the label's value.
	hostnameMeansNode bool
	// The scheduler honours a spread constraint's matchLabelKeys, and the API
	// server merges them into its selector (KEP-3243).
	spreadLabelKeys, spreadLabelKeysMerged bool
	// A spread constraint with an empty selector counts every pod, and not none.
	emptySpreadSelectorCounts bool
	// The scheduler makes room for a bound pod whose resize is deferred.
	resizePreemption bool
	// The total of a bound pod includes the DRA amounts in its status.
	boundPodsCountDevices bool

	// A pod can be kept off nodes that lack its CSI driver (KEP-5030). From 1.36
	// the driver must ask for that.
	csiDriverRequired, csiDriverOptsIn bool
	// Portworx volumes count as CSI volumes whatever the CSINode says.
	portworxAlwaysMigrated bool

	// A DeviceClass can provide an extended resource (KEP-5004).
	deviceClassResources bool
	// An allocation can skip the kubelet's calls to the DRA driver.
	optionalNodeOperations bool
	// A device can take from the node's CPU and memory. From 1.38 the node must
	// declare a feature for that.
	nodeAllocatableDevices, nodeAllocatableFeature bool

	// LimitRanges judge pod-level huge pages, beside cpu and memory.
	limitRangesSeeHugePages bool
	resizeRules
}

// resizeRules names each way in which API servers differ over a resize (KEP-1287).
type resizeRules struct {
	// What can be resized, beside the CPU and memory of containers and sidecars.
	podLevelResize, initContainerResize, memoryVolumeResize, swapResize, resizeWithDevices bool
	// The size limit of a memory-backed volume can be added and removed.
	volumeLimitsComeAndGo bool
	// Pod-level resources that are left out are kept, and are defaulted after admission.
	latePodLevelDefaults bool
	// An init container's limit is held to the pod-level one.
	initLimitsBounded bool
	// The status of a running container must show its resources.
	resizeNeedsStatus bool
	// The plugin PodResizeValidator looks at the node. From 1.38 it looks at the
	// allocatable amounts only if a request changes, and counts DRA amounts.
	resizeValidator, resizeValidatorSeesChanges bool
	// A LimitRange passes over the amounts that an update leaves as they are.
	limitRangesSkipUnchanged bool
}

const resizePreemptionGate = "InPlacePodVerticalScalingSchedulerPreemption"

func rulesOf(v release.Version, featureGates release.FeatureGate) (rules, error) {
	declaredFeatures, err := releases.DeclaredFeaturesEnabled(v, featureGates)
	on := func(name string) bool {
		enabled, gateErr := releases.BuiltinGateEnabled(v, featureGates, name)
		err = cmp.Or(err, gateErr)
		return enabled
	}
	r := rules{
		declaredFeatures:          declaredFeatures,
		podLevelResources:         on("PodLevelResources"),
		numericTolerations:        on(numericTolerationsGate),
		hostnameMeansNode:         on("InterPodAffinityHostnameFastPath"),
		spreadLabelKeys:           on("MatchLabelKeysInPodTopologySpread"),
		spreadLabelKeysMerged:     on("MatchLabelKeysInPodTopologySpreadSelectorMerge"),
		emptySpreadSelectorCounts: v.AtLeast(releases.V138),
		resizePreemption:          on(resizePreemptionGate),
		boundPodsCountDevices:     v.AtLeast(releases.V138),
		csiDriverRequired:         on("VolumeLimitScaling"),
		csiDriverOptsIn:           v.AtLeast(releases.V136),
		portworxAlwaysMigrated:    v.AtLeast(releases.V136),
		deviceClassResources:      on("DRAExtendedResource"),
		optionalNodeOperations:    on(features.DRAOptionalNodeOperations),
		nodeAllocatableDevices:    on(features.DRANodeAllocatableResources),
		nodeAllocatableFeature:    v.AtLeast(releases.V138),
		limitRangesSeeHugePages:   v.AtLeast(releases.V138),
		resizeRules: resizeRules{
			podLevelResize:             on(features.InPlacePodLevelResourcesVerticalScaling),
			initContainerResize:        on(features.InPlacePodVerticalScalingInitContainers),
			memoryVolumeResize:         on(features.InPlacePodVerticalScalingMemoryBackedVolumes),
			swapResize:                 on(swapLimitsGate),
			resizeWithDevices:          v.AtLeast(releases.V137),
			volumeLimitsComeAndGo:      v.AtLeast(releases.V138),
			latePodLevelDefaults:       on("PodLevelResourcesFixDefaulting"),
			initLimitsBounded:          on("PodLevelResourcesFixInitContainerLimits"),
			resizeNeedsStatus:          !v.AtLeast(releases.V138),
			resizeValidator:            v.AtLeast(releases.V136),
			resizeValidatorSeesChanges: v.AtLeast(releases.V138),
			limitRangesSkipUnchanged:   v.AtLeast(releases.V138),
		},
	}
	return r, err
}
