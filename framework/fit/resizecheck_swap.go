package fit

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/kubeletconfig"
)

var swapCheck = resizeCheck{
	name:    "Swap",
	doc:     "Infeasible if the memory request of a container that may swap changes without a restart, or a swap limit changes on a node without swap.",
	outcome: Infeasible,
	judge: func(r *resizing, out *report) {
		p := r.node.profile
		behavior := ptr.Deref(p.settings, kubeletconfig.Settings{}).MemorySwap.SwapBehavior
		hasSwap := behavior != "" && behavior != "NoSwap"
		if path := r.changedSwapLimit(); path != nil && (!hasSwap || !p.gateOn(swapLimitsGate)) {
			out.refuse(path, "has no swap", "a swap limit cannot change unless the kubelet has swap and the feature gate "+swapLimitsGate+" on", recreate)
			r.assumeDefaults(path, "swap settings", out)
		}
		switch path := r.changedSwapShare(); {
		case path == nil:
		case behavior == "LimitedSwap":
			out.refuse(path, "the container may swap",
				"with swapBehavior LimitedSwap a container's share of swap follows from its memory request, and the kubelet does not change that share in place",
				"give new pods the resizePolicy RestartContainer for memory, or "+recreate)
		case p.settings == nil:
			out.assume(path, "the default swapBehavior was assumed",
				"the kubelet's configuration was not given, so its swapBehavior was assumed to be NoSwap; with LimitedSwap this resize is infeasible", giveTheConfig)
		}
	},
}

const swapLimitsGate = "WorkloadControlledSwap"

func swapLimitOf(resources *corev1.ResourceRequirements) *resource.Quantity {
	return amountIn(ptr.Deref(resources, corev1.ResourceRequirements{}).Limits, swapResource)
}

func (r *resizing) changedSwapLimit() *field.Path {
	if !equality.Semantic.DeepEqual(swapLimitOf(r.allocated.Spec.Resources), swapLimitOf(r.pod.Spec.Resources)) {
		return specPath("resources", "limits").Key(string(swapResource))
	}
	for c := range r.changes(r.allocated) {
		if !equality.Semantic.DeepEqual(swapLimitOf(&c.before.Resources), swapLimitOf(&c.after.Resources)) {
			return c.resourcesPath().Child("limits").Key(string(swapResource))
		}
	}
	return nil
}

// changedSwapShare returns the field that would change a running container's
// share of swap under LimitedSwap, in a way that the kubelet does not apply.
func (r *resizing) changedSwapShare() *field.Path {
	p := r.node.profile
	adjustsShares := p.gateOn(swapLimitsGate)
	// From 1.38 the pod as a whole has a share too.
	podShareChanges := p.version.AtLeast(releases.V138) && (hasPodLevel(r.allocated) || hasPodLevel(r.pod)) &&
		(hasPodLevel(r.allocated) != hasPodLevel(r.pod) || r.swappingRequest(r.allocated) != r.swappingRequest(r.pod)) &&
		(swapLimitOf(r.allocated.Spec.Resources) == nil || swapLimitOf(r.pod.Spec.Resources) == nil)
	for c := range r.changes(r.allocated) {
		before, after := r.maySwap(r.allocated, c.before), r.maySwap(r.pod, c.after)
		hasOwnLimit := cmp.Or(swapLimitOf(&c.after.Resources), swapLimitOf(r.pod.Spec.Resources)) != nil
		if podShareChanges && (before || after || hasOwnLimit) {
			return specPath("resources")
		}
		refused := c.changesRequest(corev1.ResourceMemory) && (before || after)
		if adjustsShares {
			// Such a kubelet can change a share, but not take it away.
			changesMemory := c.changesRequest(corev1.ResourceMemory) || !c.before.Resources.Limits.Memory().Equal(*c.after.Resources.Limits.Memory())
			refused = changesMemory && before && !after && !hasOwnLimit
		}
		if refused && !restartsFor(c.before, corev1.ResourceMemory) {
			return c.resourcesPath().Child("requests").Key(string(corev1.ResourceMemory))
		}
	}
	return nil
}

func hasPodLevel(p *corev1.Pod) bool {
	own := p.Spec.Resources
	return own != nil && (names.HasPodLevel(own.Requests) || names.HasPodLevel(own.Limits))
}

// maySwap reports whether LimitedSwap gives a container swap. It does so in a Burstable
// pod that is not critical, for a container whose memory request is below its limit.
func (r *resizing) maySwap(p *corev1.Pod, c *corev1.Container) bool {
	request, limit := c.Resources.Requests.Memory().Value(), c.Resources.Limits.Memory().Value()
	switch own := p.Spec.Resources; {
	case isCritical(p) || r.accounting.QOSClass(p) != corev1.PodQOSBurstable:
		return false
	case !r.node.profile.version.AtLeast(releases.V138):
		return request != limit
	case own != nil && !own.Requests.Memory().IsZero():
		return r.swappingRequest(p) > 0 && (request == 0 && limit == 0 || request > 0 && request != limit)
	}
	return request > 0 && request != limit
}

// swappingRequest is the memory request that a pod's share of swap follows from, or 0 if it has no share.
func (r *resizing) swappingRequest(p *corev1.Pod) int64 {
	spec := p.Spec
	spec.Overhead = nil
	totals := r.totalsWithDevices(&spec, r.devices)
	if isCritical(p) || r.accounting.QOSClass(p) != corev1.PodQOSBurstable || totals.Requests.Memory().Equal(*totals.Limits.Memory()) {
		return 0
	}
	return totals.Requests.Memory().Value()
}
