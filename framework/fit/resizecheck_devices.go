package fit

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/workload"
)

var resizeDevicesCheck = resizeCheck{
	name:    "ResizeWithDevices",
	doc:     "Refused if the pod-level resources would not cover the CPU and memory of the pod's DRA claims; in 1.36, for any pod with such a claim (KEP-5517).",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		switch own := r.pod.Spec.Resources; {
		case r.devices.IsEmpty():
		case !r.resizeWithDevices:
			out.refuse(field.NewPath("status", "nodeAllocatableResourceClaimStatuses"), "the pod has CPU or memory from DRA",
				"in this release a pod cannot be resized if a DRA claim gives it CPU or memory", recreate)
		case own != nil && r.podLevelResize:
			containers := r.pod.Spec
			containers.Resources, containers.Overhead = nil, nil
			totals := r.totalsWithDevices(&containers, r.devices)
			judgeCover("request", own.Requests, totals.Requests, names.IsPodLevel, "its containers and DRA claims", out)
			judgeCover("limit", own.Limits, totals.Limits, names.IsHugePages, "its containers and DRA claims", out)

			r.judgeContainerLimits(r.pod, false, out)
			// A pod whose init containers were not covered before stays exempt.
			before := wordedReport("", APIServer)
			if r.judgeContainerLimits(r.old, true, before); r.initLimitsBounded && before.answer == Yes {
				r.judgeContainerLimits(r.pod, true, out)
			}
		}
	},
}

// judgeContainerLimits holds the limits of either the init containers or the others, with their DRA claims, to the pod's.
func (r *resizing) judgeContainerLimits(p *corev1.Pod, ofInit bool, out *report) {
	for place, c := range workload.Containers(&p.Spec) {
		if place.Init != ofInit || p.Spec.Resources == nil {
			continue
		}
		claimed, limits := r.devices.LimitsOf(c.Name), c.Resources.Limits.DeepCopy()
		for name, limit := range limits {
			limit.Add(claimed[name])
			limits[name] = limit
		}
		judgeCover("limit", p.Spec.Resources.Limits, limits, func(name corev1.ResourceName) bool { return !names.IsHugePages(name) },
			"container "+c.Name+" and its DRA claims", out)
	}
}

func judgeCover(noun string, own, needed corev1.ResourceList, counts func(corev1.ResourceName) bool, who string, out *report) {
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if need := amountIn(needed, name); need != nil && counts(name) && need.Cmp(own[name]) > 0 {
			out.refuse(specPath("resources", noun+"s").Key(string(name)), "the pod-level "+noun+" does not cover its DRA claims",
				fmt.Sprintf("the pod-level %s %s is below the %s of %s together", name, noun, need, who), "raise it to at least "+need.String())
		}
	}
}
