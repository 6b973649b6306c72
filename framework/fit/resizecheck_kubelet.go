package fit

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/podutil"
)

const giveTheConfig = "give the kubelet's configuration"

var kubeletResizesCheck = resizeCheck{
	name:    "KubeletResize",
	doc:     "Infeasible if the kubelet runs on Windows or has the gate for this kind of resize off; before 1.36, also if the pod would outgrow the node.",
	outcome: Infeasible,
	judge: func(r *resizing, out *report) {
		p := r.node.profile
		needsGate := func(path *field.Path, gate string) {
			// Without a config, a declaration shows that the gate is on.
			if !p.gateOn(gate) && (p.settings != nil || !p.Declared.Has(gate)) {
				out.refuse(path, "its gate "+gate+" is off", "the "+p.version.String()+" kubelet has the feature gate "+gate+" off, or does not have it, so it never applies this change",
					"turn the gate on, or "+recreate)
				r.assumeDefaults(path, "feature gates", out)
			}
		}
		needsGate(nil, "InPlacePodVerticalScaling")
		if p.isWindows() {
			out.refuse(specPath("nodeName"), "runs windows", "a kubelet on Windows does not resize pods", recreate)
		}
		if !p.version.AtLeast(releases.V136) {
			r.judgeAllocatable(r.accounting.SpecRequests(&r.pod.Spec), out)
		}
		if !equality.Semantic.DeepEqual(r.allocated.Spec.Resources, r.pod.Spec.Resources) {
			needsGate(specPath("resources"), features.InPlacePodLevelResourcesVerticalScaling)
		}
		for c := range r.changes(r.allocated) {
			if c.runsOnce() && !equality.Semantic.DeepEqual(c.before.Resources, c.after.Resources) {
				needsGate(c.resourcesPath(), features.InPlacePodVerticalScalingInitContainers)
			}
		}
		if workload.IsMemoryVolumeResized(&r.allocated.Spec, &r.pod.Spec) {
			needsGate(specPath("volumes"), features.InPlacePodVerticalScalingMemoryBackedVolumes)
			if p.settings != nil && !ptr.Deref(p.settings.FailCgroupV1, true) {
				out.assume(specPath("volumes"), "cgroup v2 was assumed",
					"the kubelet may run on cgroup v1, where it cannot resize a memory-backed volume; cgroup v2 was assumed", "check the node's cgroup version")
			}
		}
		if !p.version.AtLeast(releases.V135) {
			out.assume(nil, "the rules of 1.35 were assumed", "the "+p.version.String()+" kubelet was judged by the resize rules of 1.35, with its own feature gates", "upgrade the kubelet")
		}
		if podutil.IsFinished(r.old) {
			out.assume(field.NewPath("status", "phase"), "the pod has finished", "the pod has finished, so no kubelet acts on the resize; it was judged as if it were running", recreate)
		}
	},
}

// assumeDefaults says that settings which matter here were not given.
func (r *resizing) assumeDefaults(path *field.Path, what string, out *report) {
	if r.node.profile.settings == nil {
		out.assume(path, "the kubelet's default "+what+" were assumed", "the kubelet's configuration was not given, so its default "+what+" were assumed", giveTheConfig)
	}
}

var exclusiveResourcesCheck = resizeCheck{
	name:    "ExclusiveResources",
	doc:     "Infeasible if a Guaranteed pod's CPU or memory request changes under the static policy of the CPU or the memory manager.",
	outcome: Infeasible,
	judge: func(r *resizing, out *report) {
		if r.accounting.QOSClass(r.pod) != corev1.PodQOSGuaranteed {
			return
		}
		settings := ptr.Deref(r.node.profile.settings, kubeletconfig.Settings{})
		r.judgeExclusive(corev1.ResourceCPU, "cpuManagerPolicy", settings.CPUManagerPolicy, "InPlacePodVerticalScalingExclusiveCPUs", out)
		r.judgeExclusive(corev1.ResourceMemory, "memoryManagerPolicy", settings.MemoryManagerPolicy, "InPlacePodVerticalScalingExclusiveMemory", out)
	},
}

func (r *resizing) judgeExclusive(name corev1.ResourceName, setting, policy, gate string, out *report) {
	p, isStatic := r.node.profile, strings.EqualFold(policy, "static")
	var changed *field.Path
	for c := range r.changes(r.allocated) {
		if c.changesRequest(name) && (!c.runsOnce() || p.gateOn(features.InPlacePodVerticalScalingInitContainers)) {
			changed = cmp.Or(changed, c.resourcesPath().Child("requests").Key(string(name)))
		}
	}
	podLevelChanged := !equality.Semantic.DeepEqual(r.allocated.Spec.Resources, r.pod.Spec.Resources)
	switch {
	case isStatic && p.gateOn(gate) && name == corev1.ResourceCPU && r.changesPodLevelExclusiveCPUs():
		out.refuse(specPath("resources"), "its "+setting+" is static",
			"with cpuManagerPolicy static the kubelet does not change the exclusive CPUs of a pod that has pod-level resources", recreate)
	case isStatic && p.gateOn(gate) && (changed != nil || podLevelChanged):
		out.assume(changed, "its hardware topology is not known",
			fmt.Sprintf("with %s %s the kubelet must find %s for the pod alone, and the Node does not show what is free; it was assumed that it can", setting, policy, name),
			"watch the pod's condition PodResizePending after the resize")
	case changed == nil:
	case isStatic:
		out.refuse(changed, "its "+setting+" is static",
			fmt.Sprintf("with %s %s the kubelet does not change the %s request of a Guaranteed pod", setting, policy, name),
			"turn on the kubelet's feature gate "+gate+", or "+recreate)
	case p.settings == nil && (name != corev1.ResourceCPU || !p.Declared.Has(features.GuaranteedQoSPodCPUResize)):
		out.assume(changed, "the default "+setting+" was assumed",
			fmt.Sprintf("the kubelet's configuration was not given, so its %s was assumed not to be static; if it is, this resize of a Guaranteed pod is infeasible", setting), giveTheConfig)
	}
}

// changesPodLevelExclusiveCPUs reports whether a 1.38 kubelet would have to change
// the whole CPUs that it has set aside for a Guaranteed pod with pod-level resources.
func (r *resizing) changesPodLevelExclusiveCPUs() bool {
	p := r.node.profile
	if !p.version.AtLeast(releases.V138) || !hasPodLevel(r.pod) {
		return false
	}
	wholeCPUs := func(resources *corev1.ResourceRequirements) int64 {
		if resources == nil || resources.Requests.Cpu().MilliValue()%1000 != 0 {
			return 0
		}
		return resources.Requests.Cpu().Value()
	}
	exclusiveCPUs := func(c *corev1.Container) int64 {
		if r.accounting.SpecQOSClass(&corev1.PodSpec{Containers: []corev1.Container{*c}}) != corev1.PodQOSGuaranteed {
			return 0
		}
		return wholeCPUs(&c.Resources)
	}
	managesPods := p.gateOn("PodLevelResourceManagers")
	changed := managesPods && wholeCPUs(r.allocated.Spec.Resources) != wholeCPUs(r.pod.Spec.Resources)
	for c := range r.changes(r.allocated) {
		changed = changed || !hasPodLevel(r.allocated) && exclusiveCPUs(c.before) > 0 || managesPods && exclusiveCPUs(c.before) != exclusiveCPUs(c.after)
	}
	return changed
}
