package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
)

var devicesCheck = check{
	name: "DynamicResources",
	doc:  "No if an allocated ResourceClaim cannot be used on the node, or needs a feature that the node does not declare. Unknown if devices have yet to be allocated.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		var judges []func(*node, *report)
		for i := range q.pod.Spec.ResourceClaims {
			if judge := q.resourceClaimJudge(&q.pod.Spec.ResourceClaims[i], specPath("resourceClaims").Index(i)); judge != nil {
				judges = append(judges, judge)
			}
		}
		for _, need := range q.self.requests.others {
			if need.value > 0 && !q.ignores(need.name) && q.classesOfResource.Get(need.name).Len() > 0 {
				judges = append(judges, func(n *node, out *report) {
					if q.comesFromDeviceClass(need.name, n) {
						out.unknown(func() Reason {
							return notAllocated(requestPath(&q.pod.Spec, need.name), fmt.Sprintf("on this node %s would come from a DeviceClass", need.name))
						})
					}
				})
			}
		}
		return test{onNode: inTurn(judges)}, nil
	},
}

func notAllocated(path *field.Path, why string) Reason {
	return Reason{
		Path:    path.String(),
		Summary: "device allocation was not checked",
		Problem: why + ", and whether the node has matching devices free was not checked",
		Remedy:  "compare the request with the node's ResourceSlices, or ask again once the claim is allocated",
	}
}

// resourceClaimJudge returns nil for a claim that the pod turned out not to need.
func (q *inquiry) resourceClaimJudge(use *corev1.PodResourceClaim, path *field.Path) func(*node, *report) {
	always := func(answer Answer, reason Reason) func(*node, *report) {
		return func(_ *node, out *report) { out.add(answer, func() Reason { return reason }) }
	}
	name := use.ResourceClaimName
	if name == nil {
		i := slices.IndexFunc(q.pod.Status.ResourceClaimStatuses, func(s corev1.PodResourceClaimStatus) bool { return s.Name == use.Name })
		if i < 0 {
			return always(Unknown, notAllocated(path, "the claim "+use.Name+" has yet to be made from its template"))
		}
		if name = q.pod.Status.ResourceClaimStatuses[i].ResourceClaimName; name == nil {
			return nil
		}
	}
	key := objectKey{Namespace: q.pod.Namespace, Name: *name}
	unusable := func(problem, remedy string) func(*node, *report) {
		words := fmt.Sprintf("ResourceClaim %s %s", key, problem)
		return always(No, Reason{Path: path.String(), Summary: words, Problem: words, Remedy: remedy})
	}
	c := q.resourceClaims.Get(key)
	switch {
	case c == nil:
		return always(Unknown, notGiven(path, "ResourceClaim", key.String()))
	case c.deleted:
		return unusable("is being deleted", "wait until the claim is gone, and create it again")
	case use.ResourceClaimName == nil && (!c.controlled || c.controller != q.pod.UID) && !inPodGroup.Matches(q.info, q.release):
		return unusable("was made for another pod", "delete the pod, so that it is created again with a claim of its own")
	case !c.allocated:
		return always(Unknown, notAllocated(path, fmt.Sprintf("ResourceClaim %s is not allocated yet", key)))
	}
	return func(n *node, out *report) { q.judgeAllocation(c, "ResourceClaim "+key.String(), path, n, out) }
}

func (s *state) judgeAllocation(c *resourceClaim, name string, path *field.Path, n *node, out *report) {
	undecided := func(summary, problem, remedy string) {
		out.unknown(func() Reason { return Reason{Path: path.String(), Summary: summary, Problem: problem, Remedy: remedy} })
	}
	if !c.nodes.matches(n) {
		out.no(func() Reason {
			return Reason{
				Path:    path.String(),
				Summary: "cannot reach the devices of " + name,
				Problem: fmt.Sprintf("the devices of %s require %s", name, c.nodes.mismatch(n)),
				Remedy:  "use a node that has the devices, or free the claim so that it is allocated again",
			}
		})
	}
	if feature := features.DRAOptionalNodeOperations; s.release.AtLeast(releases.V137) && !n.profile.Declared.Has(feature) {
		if c.skipsNodeOperations == Yes {
			out.no(func() Reason { return s.undeclared(feature, path.String(), name, n.profile) })
		} else if c.skipsNodeOperations == Unknown && s.optionalNodeOperations {
			undecided("a field of "+name+" could not be read",
				fmt.Sprintf("the node does not declare %s, and this build's k8s.io/api cannot show whether %s needs it", feature, name),
				"give the claim as an unstructured object")
		}
	}
	if c.awaitsDevice {
		undecided("a device is not ready", "a device of "+name+" has binding conditions that are not met", "ask again once the driver reports them in the claim's status")
	}
	if !s.nodeAllocatableDevices {
		return
	}
	has := func(answer Answer) bool {
		return slices.ContainsFunc(c.devices, func(d device) bool { return s.takesFromNode(d) == answer })
	}
	switch feature := features.DRAExtraNodeAllocatableResources; {
	case has(Yes) && s.nodeAllocatableFeature && !n.profile.Declared.Has(feature):
		out.no(func() Reason { return s.undeclared(feature, path.String(), name, n.profile) })
	case has(Yes):
		undecided("the CPU and memory of devices were not counted", "a device of "+name+" takes from the node's own CPU or memory, and that amount was not counted",
			"compare the device's amounts in its ResourceSlice with the node's free resources")
	case has(Unknown):
		undecided("a ResourceSlice was not given", "no ResourceSlice shows whether the devices of "+name+" take from the node's own CPU or memory",
			"add the driver's ResourceSlices to the input, as unstructured objects")
	}
}
