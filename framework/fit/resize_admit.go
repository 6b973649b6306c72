package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/podutil"
)

var (
	// notAdmitHandlers are the kubelet's checks that do not run again for a pod that it has admitted.
	notAdmitHandlers = sets.New(runtimeHandlerCheck.name, resourceManagersCheck.name, appArmorCheck.name)
	// lastingRefusals are the checks that make a resize infeasible from 1.38. Before, any check only defers it.
	lastingRefusals = sets.New(sysctlsCheck.name, osCheck.name, supplementalGroupsCheck.name, podLevelResourcesCheck.name)
)

// admitAgain runs the kubelet's admission on the resized pod, as the kubelet does.
// So a resize waits for room, and also while the node is under pressure or no longer matches the pod.
func (r *resizing) admitAgain(result *Resize) error {
	p := r.node.profile
	tellsLastingRefusals := p.version.AtLeast(releases.V138)
	q, err := inquiry{asked: Kubelet, resizing: true, pod: r.pod, info: viewOf(r.pod, r.oldInfo)}.in(r.state)
	if err != nil {
		return err
	}
	for _, reason := range q.reasonsOn(q.nodeNamed(r.node.name)) {
		switch {
		case notAdmitHandlers.Has(reason.Check), reason.Check == kubeletFeaturesCheck.name && tellsLastingRefusals:
		case reason.Answer == Unknown && r.old.Status.Phase == corev1.PodRunning: // The kubelet has admitted this very pod.
		case reason.Check == resourcesCheck.name && reason.RemovingPodsHelps && isCritical(r.pod) && !p.gateOn(resizePreemptionGate):
			reason.Answer, reason.Summary = Unknown, "other pods would be evicted"
			reason.Problem += "; the pod is critical, so the kubelet evicts other pods for it, and it was assumed that it can evict enough"
			result.add(Accepted, reason)
		case lastingRefusals.Has(reason.Check) && tellsLastingRefusals:
			result.add(Infeasible, reason)
		default:
			result.add(Deferred, reason)
		}
	}
	if !tellsLastingRefusals || r.skipped[kubeletFeaturesCheck.name] {
		return nil
	}
	// Such a kubelet asks what the change needs, and not what the whole pod does.
	required, err := r.framework.ExplainUpdate(viewOf(r.allocated, r.oldInfo), q.info, p.version)
	out := wordedReport(kubeletFeaturesCheck.name, Kubelet)
	for _, requirement := range required {
		if p.Declared.Has(requirement.Feature) {
			r.judgeDeclared(requirement, p, out)
		} else {
			r.judgeUndeclared(requirement, p, out)
		}
	}
	result.add(Infeasible, out.reasons...)
	return err
}

// restarts returns the running containers whose resize policy asks for a restart, for a resource that changes.
func (r *resizing) restarts() (names []string) {
	p, statuses := r.node.profile, containerStatuses(r.old)
	// A container without a limit of its own is held to the pod's.
	inheritsLimits := p.gateOn(features.InPlacePodLevelResourcesVerticalScaling) || p.Declared.Has(features.InPlacePodLevelResourcesVerticalScaling)
	limitOf := func(of *corev1.Pod, c *corev1.Container, name corev1.ResourceName) resource.Quantity {
		if own := c.Resources.Limits[name]; !own.IsZero() || !inheritsLimits || of.Spec.Resources == nil {
			return own
		}
		return of.Spec.Resources.Limits[name]
	}
	for c := range r.changes(r.allocated) {
		// A pod that was written by hand may have no container statuses.
		status, reported := statuses[c.after.Name]
		running := status.State.Running != nil || !reported && r.old.Status.Phase != corev1.PodPending && !podutil.IsFinished(r.old)
		if running && !c.runsOnce() && slices.ContainsFunc(resizableResources, func(name corev1.ResourceName) bool {
			return restartsFor(c.after, name) && (c.changesRequest(name) || !limitOf(r.allocated, c.before, name).Equal(limitOf(r.pod, c.after, name)))
		}) {
			names = append(names, c.after.Name)
		}
	}
	return names
}

func restartsFor(c *corev1.Container, name corev1.ResourceName) bool {
	return slices.Contains(c.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: name, RestartPolicy: corev1.RestartContainer})
}
