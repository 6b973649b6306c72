package podutil

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/workload"
)

// TemplateOptions is what admission applies to a new pod. All of it is optional.
type TemplateOptions struct {
	// LimitRanges are those of the pod's namespace. Where several have a
	// default for one resource, the first wins.
	LimitRanges []*corev1.LimitRange
	// RuntimeClass is the class that the template names. Its overhead applies.
	RuntimeClass *nodev1.RuntimeClass
}

// TemplateRequests returns the total requests of a pod made from the template,
// after the API server has defaulted it: limits stand in for missing requests,
// and then the options apply. An autoscaler needs this for the DaemonSets of a
// node that does not exist yet.
func (a Accounting) TemplateRequests(template *corev1.PodTemplateSpec, opts TemplateOptions) corev1.ResourceList {
	if template == nil {
		return corev1.ResourceList{}
	}
	return a.Requests(&corev1.Pod{Spec: *a.DefaultResources(&template.Spec, opts)})
}

// DefaultResources returns a copy of a spec with the requests, limits and
// overhead that the API server would store for a new pod. It changes no other
// field; fit.Cluster.PodFrom applies the other defaults too. A nil spec gives nil.
func (a Accounting) DefaultResources(spec *corev1.PodSpec, opts TemplateOptions) *corev1.PodSpec {
	if spec == nil {
		return nil
	}
	a = a.orLatest()
	spec = spec.DeepCopy()
	for _, c := range workload.Containers(spec) {
		fill(&c.Resources.Requests, only(c.Resources.Limits, func(name corev1.ResourceName) bool { return !a.isLimitOnly(name) }))
	}
	if !a.latePodLevelDefaults {
		a.defaultPodLevel(spec)
	}
	roundUp(spec.Overhead)
	if spec.Resources != nil {
		roundUp(spec.Resources.Requests, spec.Resources.Limits)
	}
	for _, c := range workload.Containers(spec) {
		roundUp(c.Resources.Requests, c.Resources.Limits)
	}
	for _, limitRange := range opts.LimitRanges {
		defaults := containerDefaults(limitRange)
		for _, c := range workload.Containers(spec) {
			fill(&c.Resources.Requests, defaults.Requests)
			fill(&c.Resources.Limits, defaults.Limits)
		}
	}
	if a.latePodLevelDefaults {
		a.defaultPodLevel(spec)
	}
	if class := opts.RuntimeClass; class != nil && class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed.DeepCopy()
	}
	return spec
}

func (a Accounting) isLimitOnly(name corev1.ResourceName) bool {
	return a.limitOnlyResources && names.IsLimitOnly(name)
}

// only returns the part of a list that keep selects.
func only(list corev1.ResourceList, keep func(corev1.ResourceName) bool) corev1.ResourceList {
	part := maps.Clone(list)
	maps.DeleteFunc(part, func(name corev1.ResourceName, _ resource.Quantity) bool { return !keep(name) })
	return part
}

// roundUp drops precision below a thousandth, as the API server does.
func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, q := range list {
			q.RoundUp(resource.Milli)
			list[name] = q
		}
	}
}

// fill adds the amounts that a list lacks.
func fill(list *corev1.ResourceList, from corev1.ResourceList) {
	for name, q := range from {
		if _, present := (*list)[name]; !present {
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name] = q.DeepCopy()
		}
	}
}

// containerDefaults also derives the defaults that the API server would have
// added, in case the LimitRange comes from a file.
func containerDefaults(limitRange *corev1.LimitRange) corev1.ResourceRequirements {
	defaults := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	if limitRange == nil {
		return defaults
	}
	for _, item := range limitRange.DeepCopy().Spec.Limits {
		if item.Type == corev1.LimitTypeContainer {
			fill(&item.Default, item.Max)
			fill(&item.DefaultRequest, item.Default)
			fill(&item.DefaultRequest, item.Min)
			maps.Copy(defaults.Requests, item.DefaultRequest)
			maps.Copy(defaults.Limits, item.Default)
		}
	}
	roundUp(defaults.Requests, defaults.Limits)
	return defaults
}

// defaultPodLevel completes the pod-level amounts. Requests for cpu and memory
// come from the containers, and any that is still missing from the pod's limit.
func (a Accounting) defaultPodLevel(spec *corev1.PodSpec) {
	own := spec.Resources
	if !a.podLevel || own == nil || !names.HasPodLevel(own.Requests) && !names.HasPodLevel(own.Limits) {
		return
	}
	containers := a.ContainerTotals(spec)
	fill(&own.Limits, only(containers.Limits, func(name corev1.ResourceName) bool {
		_, requested := own.Requests[name]
		return names.IsHugePages(name) && !requested
	}))
	if a.latePodLevelDefaults || names.HasPodLevel(own.Limits) {
		fill(&own.Requests, only(containers.Requests, func(name corev1.ResourceName) bool { return slices.Contains(qosResources[:], name) }))
		fill(&own.Requests, only(own.Limits, names.IsPodLevel))
	}
	if !a.latePodLevelDefaults {
		return
	}
	// The pod also gets a limit for what it requests, if every container has one.
	for name, request := range only(own.Requests, names.IsPodLevel) {
		limit, limited := containers.Limits[name]
		for _, c := range workload.Containers(spec) {
			each, has := c.Resources.Limits[name]
			limited = limited && has && (!each.IsZero() || !a.limitNeedsEveryContainer || names.IsHugePages(name))
		}
		if limit.Cmp(request) < 0 {
			limit = request
		}
		if limited && len(spec.EphemeralContainers) == 0 {
			fill(&own.Limits, corev1.ResourceList{name: limit})
		}
	}
}
