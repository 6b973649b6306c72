package podutil

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/workload"
)

// tally totals either the requests or the limits of one pod.
type tally struct {
	Accounting
	pod        *corev1.Pod
	side       side
	infeasible bool
	claimed    corev1.ResourceList // through DRA
}

func newTally(a Accounting, pod *corev1.Pod, of side) tally {
	t := tally{Accounting: a, pod: pod, side: of}
	for i := range pod.Status.Conditions {
		if condition := &pod.Status.Conditions[i]; condition.Type == corev1.PodResizePending {
			t.infeasible = condition.Reason == corev1.PodReasonInfeasible
			break
		}
	}
	return t
}

func (t *tally) total() corev1.ResourceList {
	var sum amounts
	if t.totalsEachStage {
		t.largestStage(&sum)
	} else {
		t.sumContainers(largest, &sum)
		sum.addList(t.claimed)
	}
	total := sum.list()
	if t.side == limits && t.limitNeedsEveryContainer {
		t.dropUnenforcedLimits(total)
	}
	if t.podLevel && t.pod.Spec.Resources != nil {
		t.applyPodLevel(total)
	}
	t.addOverhead(total)
	if t.limitOnlyResources {
		// These are caps on each container or on the pod, which do not add up.
		maps.DeleteFunc(total, func(name corev1.ResourceName, _ resource.Quantity) bool { return names.IsLimitOnly(name) })
	}
	return total
}

// largestStage totals the whole pod at each stage of a resize, and keeps the most.
func (t *tally) largestStage(most *amounts) {
	if !t.infeasible {
		t.sumContainers(desired, most)
		t.addClaimed(most)
	}
	status := &t.pod.Status
	if inForce := t.side.of(status.Resources); t.podLevelResize && inForce != nil && (t.side == limits || status.AllocatedResources != nil) {
		t.raiseToLargest(most, nil, status.Resources, status.AllocatedResources)
		return
	}
	if !t.infeasible && len(status.ContainerStatuses)+len(status.InitContainerStatuses) == 0 {
		return // every stage is the spec
	}
	var sum amounts
	t.sumContainers(actuated, &sum)
	most.raiseToAll(&sum)
	if t.side == requests {
		sum.reset()
		t.sumContainers(allocated, &sum)
		t.addClaimed(&sum)
		most.raiseToAll(&sum)
	}
}

func (t *tally) addClaimed(sum *amounts) {
	for name, q := range t.claimed {
		if t.side == requests || !t.claimsOnlyRaiseLimits || sum.find(name) != nil || names.IsHugePages(name) {
			sum.add(name, &q)
		}
	}
}

// dropUnenforcedLimits removes the limits that do not bound the pod as a whole.
func (t *tally) dropUnenforcedLimits(total corev1.ResourceList) {
	storageLimited := false
	for _, c := range workload.Containers(&t.pod.Spec) {
		for _, name := range qosResources {
			if limit := c.Resources.Limits[name]; limit.IsZero() {
				delete(total, name)
			}
		}
		_, limited := c.Resources.Limits[corev1.ResourceEphemeralStorage]
		storageLimited = storageLimited || limited
	}
	if len(t.claimed) > 0 && !storageLimited {
		delete(total, corev1.ResourceEphemeralStorage)
	}
}

func (t *tally) applyPodLevel(total corev1.ResourceList) {
	resources, status := t.pod.Spec.Resources, &t.pod.Status
	spec := t.side.of(resources)
	if !names.HasPodLevel(resources.Requests) && (t.side == requests || !names.HasPodLevel(resources.Limits)) {
		return
	}
	var most amounts
	reported := status.Resources != nil || t.side == requests && status.AllocatedResources != nil && t.allocatedCountsAlone
	if !t.statusNamesPodLevel && t.side == limits && t.infeasible && t.side.of(status.Resources) == nil {
		reported = false
	}
	if t.podLevelResize && reported {
		t.raiseToLargest(&most, spec, status.Resources, status.AllocatedResources)
	} else {
		most.addList(spec)
	}

	effective := most.list()
	podLevel := spec
	if t.statusNamesPodLevel {
		podLevel = effective
	}
	for name := range podLevel {
		if names.IsPodLevel(name) {
			total[name] = effective[name]
		}
	}
}

// withoutOverhead takes the overhead out of pod-level amounts in a status, which
// include it. A release that does not take it out counts it twice.
func (t *tally) withoutOverhead(list corev1.ResourceList) corev1.ResourceList {
	if len(t.pod.Spec.Overhead) == 0 || !t.statusIncludesOverhead {
		return list
	}
	net := list.DeepCopy()
	for name, q := range net {
		if overhead, ok := t.pod.Spec.Overhead[name]; ok {
			if q.Sub(overhead); q.Sign() < 0 {
				q = resource.Quantity{Format: q.Format}
			}
			net[name] = q
		}
	}
	return net
}

func (t *tally) addOverhead(total corev1.ResourceList) {
	for name, overhead := range t.pod.Spec.Overhead {
		// Without a limit there is nothing to raise.
		if q := total[name]; t.side == requests || !q.IsZero() {
			q.Add(overhead)
			total[name] = q
		}
	}
}
