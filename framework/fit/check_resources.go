package fit

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
)

var resourcesCheck = check{
	name:           "NodeResourcesFit",
	doc:            "No if the node has too little of a resource free, or runs as many pods as it may.",
	by:             Scheduler,
	kubeletRepeats: true,
	prepare: func(q *inquiry) (test, error) {
		needs := slices.DeleteFunc(q.self.requests.positive(), func(need amount) bool { return q.ignores(need.name) })
		t := test{onNode: func(n *node, out *report) {
			for _, need := range needs {
				if need.value > n.allocatable.get(need.name)-q.usedOn(n, need.name) && !q.isProvidedElsewhere(need.name, n) {
					out.no(func() Reason { return q.shortage(need, n) })
				}
			}
		}}
		if len(q.self.requests.others) == 0 && q.asked == Scheduler {
			t.refused = func() nodeSet { return q.nodesWithLessRoom(needs) }
		}
		return t, nil
	},
}

// usedOn returns how much of a resource the node's pods take. The scheduler
// keeps room for a deferred resize, and the kubelet counts only what it has granted.
func (q *inquiry) usedOn(n *node, name corev1.ResourceName) int64 {
	used := n.requested.get(name)
	if q.asked == Kubelet {
		for p := range n.pods.Keys() {
			if p.awaited != nil {
				used -= p.awaited.get(name)
			}
		}
	}
	return used
}

// isProvidedElsewhere reports whether an extended resource is left to DRA on this node.
func (q *inquiry) isProvidedElsewhere(name corev1.ResourceName, n *node) bool {
	if q.asked == Scheduler {
		return q.comesFromDeviceClass(name, n)
	}
	// The kubelet passes over an extended resource that its node does not list,
	// and from 1.36 one for which the scheduler has made a claim.
	if _, listed := n.allocatable.findOther(name); !listed && names.IsExtended(name) {
		return true
	}
	claim := q.pod.Status.ExtendedResourceClaimStatus
	return claim != nil && n.profile.version.AtLeast(releases.V136) && n.profile.gateOn("DRAExtendedResource") &&
		slices.ContainsFunc(claim.RequestMappings, func(m corev1.ContainerExtendedResourceRequest) bool { return m.ResourceName == string(name) })
}

func (s *state) nodesWithLessRoom(needs []amount) nodeSet {
	// A resource that is not needed fits even where it is overcommitted.
	least := func(name corev1.ResourceName) int64 {
		if i := slices.IndexFunc(needs, func(need amount) bool { return need.name == name }); i >= 0 {
			return needs[i].value
		}
		return math.MinInt64
	}
	cpu, memory, storage, pods := least(corev1.ResourceCPU), least(corev1.ResourceMemory), least(corev1.ResourceEphemeralStorage), least(corev1.ResourcePods)
	short := s.noNodes()
	for i, chunk := range s.room.Chunks() {
		for j := range chunk {
			if free := &chunk[j]; free.cpu < cpu || free.memory < memory || free.storage < storage || free.pods < pods {
				short[i] |= 1 << j
			}
		}
	}
	return short
}

func (q *inquiry) shortage(need amount, n *node) Reason {
	total := amount{need.name, n.allocatable.get(need.name)}
	free := amount{need.name, max(0, total.value-q.usedOn(n, need.name))}
	reason := Reason{RemovingPodsHelps: need.value <= total.value, Shortfall: float64(need.value-free.value) / float64(need.value)}
	if need.name == corev1.ResourcePods {
		reason.Summary = "too many pods"
		reason.Problem = fmt.Sprintf("the node allows %s, and has %d", text.Count(int(total.value), "pod"), n.requested.pods)
		reason.Remedy = "move other pods away, or raise the kubelet's maxPods"
		return reason
	}
	reason.Path = requestPath(&q.pod.Spec, need.name).String()
	switch {
	case total.value == 0:
		reason.Summary = "no " + need.noun()
		reason.Problem = fmt.Sprintf("the pod needs %s, and the node offers none", need.asNeed())
		reason.Remedy = "use a node that offers it; for a device, check that its plugin runs on the node"
	case need.value > total.value:
		reason.Summary = "too little " + need.noun() + " even when empty"
		reason.Problem = fmt.Sprintf("the pod needs %s, and the whole node offers %s", need.asNeed(), total.format(math.Floor))
		reason.Remedy = "lower the request, or use a larger node"
	default:
		reason.Summary = "too little free " + need.noun()
		reason.Problem = fmt.Sprintf("the pod needs %s; %s of %s are free", need.asNeed(), free.format(math.Floor), total.format(math.Floor))
		reason.Remedy = "lower the request, move other pods away, or add a node"
	}
	return reason
}

// requestPath returns the field that has most to do with a pod's total of a resource.
func requestPath(spec *corev1.PodSpec, name corev1.ResourceName) *field.Path {
	if own := spec.Resources; own != nil && names.IsPodLevel(name) {
		if _, has := own.Requests[name]; has {
			return specPath("resources", "requests").Key(string(name))
		}
	}
	path, largest := specPath("overhead"), resource.Quantity{}
	for place, c := range workload.Containers(spec) {
		if request := c.Resources.Requests[name]; largest.Cmp(request) < 0 {
			path, largest = place.Path().Child("resources", "requests"), request.DeepCopy()
		}
	}
	return path.Key(string(name))
}
