package fit

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
)

var resizeFeaturesCheck = resizeCheck{
	name:    "NodeDeclaredFeatureValidator",
	doc:     "Refused if the resize needs a feature that the pod's node does not declare (KEP-5328).",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		if !r.declaredFeatures || r.node == nil || !r.changesSpec() {
			return
		}
		for _, missing := range r.required.Unmet(r.node.profile.Declared) {
			out.no(func() Reason { return r.undeclared(missing.Feature, missing.Paths[0], "the resize", r.node.profile) })
		}
		const feature = features.InPlacePodVerticalScalingInitContainers
		if c, found := r.seemsResized(); found && !r.node.profile.Declared.Has(feature) && !r.required.Features().Has(feature) {
			out.no(func() Reason {
				reason := r.undeclared(feature, c.resourcesPath().String(), "the resize", r.node.profile)
				reason.Problem += ": in a namespace with a LimitRange, the API server takes an init container without requests or limits for resized"
				return reason
			})
		}
	},
}

// seemsResized finds an init container that the API server wrongly takes for resized. The plugin
// LimitRanger gives it an empty list where it had none, and the two are then not found equal.
func (r *resizing) seemsResized() (containerChange, bool) {
	if r.release.AtLeast(releases.V136) && len(r.limitRangesFor(r.old)) > 0 {
		for c := range r.changes(r.old) {
			if c.runsOnce() && (len(c.before.Resources.Requests) == 0 || len(c.before.Resources.Limits) == 0) {
				return c, true
			}
		}
	}
	return containerChange{}, false
}

var resizeNodeCheck = resizeCheck{
	name:    "PodResizeValidator",
	doc:     "From 1.36, Refused if the pod's node is not labelled as Linux, or its allocatable CPU or memory is less than the pod would request.",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		if !r.resizeValidator || r.node == nil || !r.changesSpec() {
			return
		}
		if system, labelled := r.node.labels.Lookup(corev1.LabelOSStable); labelled && system != string(corev1.Linux) {
			out.refuse(specPath("nodeName"), "runs "+system, "only a pod on a Linux node can be resized, and the node is labelled "+corev1.LabelOSStable+"="+system, recreate)
		}
		switch {
		case !r.resizeValidatorSeesChanges:
			r.judgeAllocatable(r.accounting.SpecRequests(&r.pod.Spec), out)
		case r.changesRequests():
			r.judgeAllocatable(r.totalsWithDevices(&r.pod.Spec, r.devices).Requests, out)
		}
	},
}

func (r *resizing) changesRequests() bool {
	var none corev1.ResourceRequirements
	changed := !equality.Semantic.DeepEqual(ptr.Deref(r.old.Spec.Resources, none).Requests, ptr.Deref(r.pod.Spec.Resources, none).Requests)
	for c := range r.changes(r.old) {
		changed = changed || !equality.Semantic.DeepEqual(c.before.Resources.Requests, c.after.Resources.Requests)
	}
	return changed
}

// judgeAllocatable refuses requests that would not fit the node even if the pod were alone on it.
func (r *resizing) judgeAllocatable(requests corev1.ResourceList, out *report) {
	for _, name := range resizableResources {
		need, total := amount{name, countOf(name, requests[name])}, amount{name, r.node.allocatable.get(name)}
		if need.value > total.value && !r.ignores(name) {
			out.refuse(requestPath(&r.pod.Spec, name), "too little "+need.noun()+" even when empty",
				fmt.Sprintf("the pod would need %s, and the whole node offers %s", need.asNeed(), total.format(math.Floor)),
				"lower the request, or recreate the pod so that it goes to a larger node")
		}
	}
}
