package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
)

// MaxRequests says how far one container of a bound pod could grow right now. It
// returns the largest CPU request and the largest memory request for which
// [Cluster.CheckResize] says Accepted without evicting other pods, each with the other left as it is.
// Where the container cannot grow, that is its present request; ask CheckResize why.
//
// A limit is taken to grow only as needed: with its request if they are equal, and
// otherwise so that it stays just above. That keeps the pod's QoS class.
func (c *Cluster) MaxRequests(pod inference.PodInfo, container string) (corev1.ResourceList, error) {
	s, err := c.snapshot()
	switch {
	case err != nil:
		return nil, err
	case !pod.IsValid():
		return nil, errNoPod
	case s.nodeNamed(pod.Spec.NodeName) == nil:
		return nil, fmt.Errorf("the pod is not bound, or its node %s was not given", text.Quote(pod.Spec.NodeName))
	}
	for place, each := range workload.Containers(pod.Spec) {
		if each.Name != container {
			continue
		}
		largest := corev1.ResourceList{}
		for _, name := range resizableResources {
			if largest[name], err = s.maxRequest(pod, place, name); err != nil {
				return nil, err
			}
		}
		return largest, nil
	}
	return nil, fmt.Errorf("the pod has no container %s", text.Quote(container))
}

// maxRequest searches by halves, since a request that is too large stays so when it grows.
func (s *state) maxRequest(pod inference.PodInfo, place workload.Place, name corev1.ResourceName) (resource.Quantity, error) {
	accepted, ceiling := countOf(name, place.In(pod.Spec).Resources.Requests[name]), s.nodeNamed(pod.Spec.NodeName).allocatable.get(name)
	for accepted < ceiling {
		tried, grown := ceiling-(ceiling-accepted)/2, pod
		grown.Spec = pod.Spec.DeepCopy()
		growRequest(&place.In(grown.Spec).Resources, amount{name, tried})
		resize, err := s.checkResize(pod, grown)
		if err != nil {
			return resource.Quantity{}, err
		}
		if resize.Outcome == Accepted && !slices.ContainsFunc(resize.Reasons, func(r Reason) bool { return r.Check == resourcesCheck.name }) {
			accepted = tried
		} else {
			ceiling = tried - 1
		}
	}
	return amount{name, accepted}.quantity(), nil
}

func growRequest(resources *corev1.ResourceRequirements, to amount) {
	if limit, limited := resources.Limits[to.name]; limited && countOf(to.name, limit) <= to.value {
		raised := to
		if !limit.Equal(resources.Requests[to.name]) {
			raised.value++
		}
		resources.Limits[to.name] = raised.quantity()
	}
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	resources.Requests[to.name] = to.quantity()
}
