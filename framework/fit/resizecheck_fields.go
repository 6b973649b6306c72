package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
)

var resizableResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// swapResource can be resized too, where workloads may limit their swap.
const swapResource corev1.ResourceName = "swap"

var resizedFieldsCheck = resizeCheck{
	name:    "ResizedFields",
	doc:     "Refused if a request or a limit is removed, or anything changes but CPU, memory and the size of a memory-backed emptyDir.",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		if !sameContainers(&r.old.Spec, &r.pod.Spec) {
			out.refuse(specPath("containers"), "the containers differ", "a resize cannot add, remove, rename or reorder containers", "send the same containers, in the same order")
		}
		for c := range r.changes(r.old) {
			if c.runsOnce() && !r.initContainerResize && !equality.Semantic.DeepEqual(c.before, c.after) {
				out.refuse(c.resourcesPath(), "an init container cannot be resized",
					"init container "+c.after.Name+" is not a sidecar, and only a control plane with "+features.InPlacePodVerticalScalingInitContainers+" resizes those", recreate)
				continue
			}
			r.judgeResized(c.before.Resources, c.after.Resources, c.resourcesPath(), out)
		}
		if r.podLevelResize {
			var none corev1.ResourceRequirements
			r.judgeResized(ptr.Deref(r.old.Spec.Resources, none), ptr.Deref(r.pod.Spec.Resources, none), specPath("resources"), out)
		}
		if before, after := r.old.Spec.Resources, r.pod.Spec.Resources; (before == nil) != (after == nil) && !hasAmounts(before) && !hasAmounts(after) {
			out.refuse(specPath("resources"), "an empty field changes", "a resize cannot add or remove an empty spec.resources", "send that field as the pod has it")
		}
		r.judgeVolumes(out)
	},
}

func (r *resizing) judgeResized(before, after corev1.ResourceRequirements, path *field.Path, out *report) {
	compare := func(noun string, before, after corev1.ResourceList) {
		for _, name := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
			was, is, at := amountIn(before, name), amountIn(after, name), path.Child(noun+"s").Key(string(name))
			switch {
			case is == nil:
				out.refuse(at, "a "+noun+" is removed", fmt.Sprintf("a resize cannot remove the %s %s", name, noun), "keep it, with another amount if you like, or "+recreate)
			case slices.Contains(resizableResources, name), name == swapResource && r.swapResize:
			case was == nil || !was.Equal(*is):
				out.refuse(at, string(name)+" cannot be resized", fmt.Sprintf("a resize can change only CPU and memory, and this one changes the %s %s", name, noun), recreate)
			}
		}
	}
	compare("request", before.Requests, after.Requests)
	compare("limit", before.Limits, after.Limits)
	if !slices.Equal(before.Claims, after.Claims) {
		out.refuse(path.Child("claims"), "claims cannot be resized", "a resize cannot change the DRA claims that a container uses", recreate)
	}
}

func (r *resizing) judgeVolumes(out *report) {
	before, after := r.old.Spec.Volumes, r.pod.Spec.Volumes
	if len(before) != len(after) {
		out.refuse(specPath("volumes"), "the volumes differ", "a resize cannot add or remove volumes", "send the same volumes, in the same order")
		return
	}
	for i := range after {
		masked := after[i].DeepCopy()
		if was, is := before[i].EmptyDir, masked.EmptyDir; was != nil && is != nil && r.allowsSizeChange(was, is) {
			is.SizeLimit = was.SizeLimit
		}
		switch path := specPath("volumes").Index(i); {
		case !equality.Semantic.DeepEqual(&before[i], masked):
			problem := "a resize can change only the sizeLimit of a memory-backed emptyDir"
			if !r.volumeLimitsComeAndGo {
				problem += ", and can neither add nor remove that limit"
			}
			out.refuse(path, "the volume cannot be resized", problem, recreate)
		case after[i].EmptyDir != nil && after[i].EmptyDir.SizeLimit != nil && after[i].EmptyDir.SizeLimit.Sign() < 0:
			out.refuse(path.Child("emptyDir", "sizeLimit"), "the volume's size is negative", "the sizeLimit of volume "+after[i].Name+" is negative", "use zero or more")
		}
	}
}

func (r *resizing) allowsSizeChange(was, is *corev1.EmptyDirVolumeSource) bool {
	inMemory := is.Medium == corev1.StorageMediumMemory
	if r.volumeLimitsComeAndGo {
		return inMemory
	}
	// Before that, a limit of zero counts as none.
	isLimited := func(v *corev1.EmptyDirVolumeSource) bool { return v.SizeLimit != nil && !v.SizeLimit.IsZero() }
	return isLimited(was) == isLimited(is) && (inMemory || !isLimited(is))
}

var resizePolicyCheck = resizeCheck{
	name:    "ResizePolicy",
	doc:     "Refused if a container's resizePolicy changes, or an init container that is not a sidecar would have to restart.",
	outcome: Refused,
	judge: func(r *resizing, out *report) {
		for c := range r.changes(r.old) {
			path := c.Path().Child("resizePolicy")
			restarts := slices.ContainsFunc(c.after.ResizePolicy, func(p corev1.ContainerResizePolicy) bool { return p.RestartPolicy == corev1.RestartContainer })
			switch {
			case !slices.Equal(c.before.ResizePolicy, c.after.ResizePolicy):
				out.refuse(path, "the resize policy changes", "the resizePolicy of container "+c.after.Name+" cannot be changed", "keep it as it is, or recreate the pod")
			case c.runsOnce() && restarts && !equality.Semantic.DeepEqual(c.before.Resources, c.after.Resources):
				out.refuse(path, "an init container would have to restart",
					"init container "+c.after.Name+" has the resize policy RestartContainer, and only a sidecar can be restarted for a resize", recreate)
			}
		}
	},
}
