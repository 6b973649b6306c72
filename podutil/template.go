package podutil

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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
	a = a.orLatest()
	pod := &corev1.Pod{Spec: *template.Spec.DeepCopy()}
	spec := &pod.Spec
	roundUp(spec.Overhead)
	if spec.Resources != nil {
		roundUp(spec.Resources.Requests, spec.Resources.Limits)
	}
	for c := range containersAndInit(spec) {
		roundUp(c.Resources.Requests, c.Resources.Limits)
		fill(&c.Resources.Requests, c.Resources.Limits)
	}
	if !a.latePodLevelDefaults {
		a.defaultPodLevel(pod)
	}
	for _, limitRange := range opts.LimitRanges {
		defaults := containerDefaults(limitRange)
		for c := range containersAndInit(spec) {
			fill(&c.Resources.Requests, defaults.Requests)
			fill(&c.Resources.Limits, defaults.Limits)
		}
	}
	if a.latePodLevelDefaults {
		a.defaultPodLevel(pod)
	}
	if class := opts.RuntimeClass; class != nil && class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	return a.Requests(pod)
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

// defaultPodLevel completes the pod-level requests: cpu and memory from the
// containers, and whatever is still missing from the pod-level limits.
func (a Accounting) defaultPodLevel(pod *corev1.Pod) {
	own := pod.Spec.Resources
	if !a.podLevel || own == nil || !hasPodLevel(own.Requests) && !hasPodLevel(own.Limits) {
		return
	}
	containers := func(of side, keep func(corev1.ResourceName) bool) corev1.ResourceList {
		var sum amounts
		t := newTally(a, pod, of)
		t.sumContainers(desired, &sum)
		list := sum.list()
		maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool { return !keep(name) })
		return list
	}
	fill(&own.Limits, containers(limits, func(name corev1.ResourceName) bool {
		_, requested := own.Requests[name]
		return isHugePages(name) && !requested
	}))
	if a.latePodLevelDefaults || hasPodLevel(own.Limits) {
		fill(&own.Requests, containers(requests, func(name corev1.ResourceName) bool { return isPodLevel(name) && !isHugePages(name) }))
		fill(&own.Requests, own.Limits)
	}
}
