package podutil

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/generic"
)

// side says whether requests or limits are being totalled.
type side bool

const (
	requests side = false
	limits   side = true
)

func (s side) of(resources *corev1.ResourceRequirements) corev1.ResourceList {
	switch {
	case resources == nil:
		return nil
	case s == limits:
		return resources.Limits
	default:
		return resources.Requests
	}
}

// stage is a step of a resize, each with amounts of its own.
type stage uint8

const (
	desired   stage = iota // in the spec
	allocated              // set aside by the kubelet
	actuated               // in force on the container
	// largest is the most of the three, for each container. It is used unless totalsEachStage is set.
	largest
)

// sumContainers fills sum, which must be empty, with the most that the pod's
// containers take at any one time.
func (t *tally) sumContainers(at stage, sum *amounts) {
	spec, status := &t.pod.Spec, &t.pod.Status
	var own, sidecars, initPeak amounts
	// An init container runs alone but for the sidecars that started before it.
	runsAlone := func() {
		for i := range own.count {
			taken := own.at(i)
			if beside := sidecars.find(taken.name); beside != nil {
				taken.quantity.Add(*beside)
			}
		}
		initPeak.raiseToAll(&own)
	}

	statuses := generic.ByName(status.ContainerStatuses, statusName)
	for i := range spec.Containers {
		c := &spec.Containers[i]
		t.addContainer(sum, at, c, statuses.Find(c.Name, i))
	}
	statuses = generic.ByName(status.InitContainerStatuses, statusName)
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		own.reset()
		switch {
		case IsSidecar(c):
			t.addContainer(&own, at, c, statuses.Find(c.Name, i))
			sum.addAll(&own)
			sidecars.addAll(&own)
			continue
		case at == largest:
			own.addList(t.side.of(&c.Resources))
		default:
			t.addContainer(&own, at, c, statuses.Find(c.Name, i))
		}
		runsAlone()
	}

	if at != desired && t.countsDepartedContainers {
		for _, departed := range stillRunning(status.ContainerStatuses, spec.Containers) {
			sum.addList(t.reported(at, departed))
		}
		for _, departed := range stillRunning(status.InitContainerStatuses, spec.InitContainers) {
			own.reset()
			own.addList(t.reported(at, departed))
			runsAlone()
		}
	}
	sum.raiseToAll(&initPeak)
}

func statusName(s *corev1.ContainerStatus) string { return s.Name }

// stillRunning returns the statuses of running containers that have left the spec.
func stillRunning(statuses []corev1.ContainerStatus, containers []corev1.Container) (departed []*corev1.ContainerStatus) {
	inSpec := generic.ByName(containers, func(c *corev1.Container) string { return c.Name })
	for i := range statuses {
		if s := &statuses[i]; s.State.Running != nil && inSpec.Find(s.Name, i) == nil {
			departed = append(departed, s)
		}
	}
	return departed
}

func (t *tally) addContainer(sum *amounts, at stage, c *corev1.Container, status *corev1.ContainerStatus) {
	list := t.side.of(&c.Resources)
	switch {
	case at == desired:
	case at == largest && status != nil && status.Resources != nil:
		var most amounts
		t.raiseToLargest(&most, list, status.Resources, status.AllocatedResources)
		sum.addAll(&most)
		return
	case at != largest:
		if reported := t.reported(at, status); reported != nil || t.infeasible {
			list = reported
		}
	}
	sum.addList(list)
}

// reported returns the amounts that a container's status has for a stage, or nil if it has none.
func (t *tally) reported(at stage, status *corev1.ContainerStatus) corev1.ResourceList {
	if status == nil {
		return nil
	}
	if inForce := t.side.of(status.Resources); t.side == limits || at == actuated && inForce != nil {
		return inForce
	}
	return status.AllocatedResources
}

func (t *tally) raiseToLargest(most *amounts, spec corev1.ResourceList, inForce *corev1.ResourceRequirements, setAside corev1.ResourceList) {
	if !t.infeasible {
		most.raiseToList(spec)
	}
	most.raiseToList(t.withoutOverhead(t.side.of(inForce)))
	if t.side == requests {
		most.raiseToList(t.withoutOverhead(setAside))
	}
}
