package fit

import (
	"encoding/json"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/podutil"
)

// submit sets r.pod to what the API server would validate: the old pod, with the
// defaulted resources of the submitted spec. It returns the parts whose changes are dropped.
func (r *resizing) submit(submitted *corev1.PodSpec) (ignored []string) {
	r.pod = r.old.DeepCopy()
	written, spec := submitted.DeepCopy(), &r.pod.Spec
	keepsPodLevel := !r.podLevelResize || r.latePodLevelDefaults && written.Resources == nil
	if keepsPodLevel && !equality.Semantic.DeepEqual(written.Resources, spec.Resources) {
		ignored = append(ignored, "spec.resources")
	}
	if keepsPodLevel {
		written.Resources = spec.Resources
	}
	defaulted := r.accounting.DefaultResources(written, podutil.TemplateOptions{LimitRanges: r.limitRangesFor(r.old)})
	if r.podLevelResize || r.latePodLevelDefaults {
		spec.Resources = defaulted.Resources
	}
	if !r.memoryVolumeResize && !equality.Semantic.DeepEqual(written.Volumes, spec.Volumes) {
		ignored = append(ignored, "spec.volumes")
	} else {
		spec.Volumes = written.Volumes
	}
	if !sameContainers(written, spec) {
		// The API server refuses this, and the lists are kept so that a check can say so.
		spec.Containers, spec.InitContainers = defaulted.Containers, defaulted.InitContainers
		return ignored
	}
	for place, c := range workload.Containers(spec) {
		c.Resources, c.ResizePolicy = place.In(defaulted).Resources, place.In(defaulted).ResizePolicy
		place.In(written).Resources, place.In(written).ResizePolicy = c.Resources, c.ResizePolicy
	}
	if written.Resources, written.Volumes = spec.Resources, spec.Volumes; !equality.Semantic.DeepEqual(written, spec) {
		ignored = append(ignored, "the rest of spec")
	}
	return ignored
}

// limitRangesFor returns the LimitRanges that an update of the pod meets: none, once it is being deleted.
func (s *state) limitRangesFor(p *corev1.Pod) []*corev1.LimitRange {
	if podutil.IsTerminating(p) {
		return nil
	}
	return s.limitRanges.Get(p.Namespace)
}

func sameContainers(a, b *corev1.PodSpec) bool {
	sameName := func(a, b corev1.Container) bool { return a.Name == b.Name }
	return slices.EqualFunc(a.Containers, b.Containers, sameName) && slices.EqualFunc(a.InitContainers, b.InitContainers, sameName)
}

// containerChange is one container before and after a resize.
type containerChange struct {
	workload.Place
	before, after *corev1.Container
}

// changes pairs the containers of an earlier form of the pod with the new ones.
// It yields nothing if containers were added, removed or reordered.
func (r *resizing) changes(earlier *corev1.Pod) iter.Seq[containerChange] {
	return func(yield func(containerChange) bool) {
		if !sameContainers(&earlier.Spec, &r.pod.Spec) {
			return
		}
		for place, after := range workload.Containers(&r.pod.Spec) {
			if !yield(containerChange{place, place.In(&earlier.Spec), after}) {
				return
			}
		}
	}
}

// runsOnce is true for an init container that is not a sidecar.
func (c containerChange) runsOnce() bool { return c.Init && !podutil.IsSidecar(c.before) }

func (c containerChange) resourcesPath() *field.Path { return c.Path().Child("resources") }

func (c containerChange) changesRequest(name corev1.ResourceName) bool {
	return !c.before.Resources.Requests[name].Equal(c.after.Resources.Requests[name])
}

func (r *resizing) changesSpec() bool { return !equality.Semantic.DeepEqual(&r.old.Spec, &r.pod.Spec) }

// allocatedPod returns the pod with the resources that its kubelet last agreed to.
// Those are in the status while an earlier resize is pending, and otherwise in the spec.
func allocatedPod(stored *corev1.Pod) *corev1.Pod {
	if pendingResizeOf(stored) == nil {
		return stored
	}
	allocated, statuses := stored.DeepCopy(), containerStatuses(stored)
	restore := func(resources, inForce *corev1.ResourceRequirements, setAside corev1.ResourceList) {
		if inForce != nil {
			resources.Requests, resources.Limits = inForce.Requests, inForce.Limits
		}
		if setAside != nil {
			resources.Requests = setAside
		}
	}
	for _, c := range workload.Containers(&allocated.Spec) {
		restore(&c.Resources, statuses[c.Name].Resources, statuses[c.Name].AllocatedResources)
	}
	// The pod-level status is a total of everything, so only the spec's own amounts are taken from it.
	if own, inForce := allocated.Spec.Resources, stored.Status.Resources; own != nil && inForce != nil {
		for _, name := range resizableResources {
			replaceIfBothHave(own.Requests, inForce.Requests, name)
			replaceIfBothHave(own.Limits, inForce.Limits, name)
		}
	}
	return allocated
}

func replaceIfBothHave(list, from corev1.ResourceList, name corev1.ResourceName) {
	if amountIn(list, name) != nil && amountIn(from, name) != nil {
		list[name] = from[name]
	}
}

// pendingResizeOf returns the condition that says why the kubelet has not agreed to the spec, or nil.
func pendingResizeOf(p *corev1.Pod) *corev1.PodCondition {
	for i := range p.Status.Conditions {
		if condition := &p.Status.Conditions[i]; condition.Type == corev1.PodResizePending {
			return condition
		}
	}
	return nil
}

func containerStatuses(p *corev1.Pod) map[string]corev1.ContainerStatus {
	statuses := map[string]corev1.ContainerStatus{}
	for _, status := range slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses) {
		statuses[status.Name] = status
	}
	return statuses
}

// devicesOf reads the DRA amounts in a pod's status, if the release counts them.
func (s *settings) devicesOf(info inference.PodInfo) (workload.Devices, error) {
	if !s.nodeAllocatableDevices || info.Status == nil {
		return workload.Devices{}, nil
	}
	return workload.DevicesOf(info.Status, decode.Raw(info.Source()).At("status"), s.release.Nearest())
}

// totalsWithDevices totals a spec together with DRA amounts, which only JSON can carry in every build.
func (s *settings) totalsWithDevices(spec *corev1.PodSpec, devices workload.Devices) corev1.ResourceRequirements {
	if !devices.IsEmpty() {
		written, _ := json.Marshal(map[string]any{"spec": spec, "status": devices}) // API types always marshal.
		if totals, err := s.accounting.FromJSON(written); err == nil {
			return totals
		}
	}
	return corev1.ResourceRequirements{Requests: s.accounting.SpecRequests(spec), Limits: s.accounting.SpecLimits(spec)}
}
