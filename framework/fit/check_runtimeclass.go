package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var runtimeClassAdmission = admissionCheck{
	name: "RuntimeClass",
	doc:  "No if the new pod's node selector or overhead contradicts its RuntimeClass (KEP-585). Unknown if the class was not given.",
	judge: func(c *creation, out *report) {
		if name := ptr.Deref(c.written.RuntimeClassName, ""); name != "" && c.class == nil {
			out.unknown(func() Reason { return notGiven(runtimeClassPath, "RuntimeClass", name) })
			return
		}
		contradiction := func(path *field.Path, problem string) {
			out.no(func() Reason {
				return Reason{Path: path.String(), Summary: "the pod contradicts its RuntimeClass", Problem: problem, Remedy: "remove the field from the pod"}
			})
		}
		class := ptr.Deref(c.class, nodev1.RuntimeClass{})
		if own := c.written.Overhead; len(own) > 0 && !equality.Semantic.DeepEqual(own, ptr.Deref(class.Overhead, nodev1.Overhead{}).PodFixed) {
			contradiction(specPath("overhead"), "the pod sets an overhead that is not its RuntimeClass's")
		}
		for _, l := range newLabelList(ptr.Deref(class.Scheduling, nodev1.Scheduling{}).NodeSelector) {
			if own, has := c.written.NodeSelector[l.key]; has && own != l.value {
				contradiction(specPath("nodeSelector").Key(l.key), fmt.Sprintf("the pod selects %s=%s, and its RuntimeClass selects %[1]s=%[3]s", l.key, own, l.value))
			}
		}
	},
}

func newRuntimeClass(from *nodev1.RuntimeClass, _ []byte) *nodev1.RuntimeClass {
	return &nodev1.RuntimeClass{Handler: from.Handler, Overhead: from.Overhead.DeepCopy(), Scheduling: from.Scheduling.DeepCopy()}
}

// applyScheduling adds the node selector and the tolerations of a class, which may be nil.
func applyScheduling(spec *corev1.PodSpec, class *nodev1.RuntimeClass) {
	if class == nil || class.Scheduling == nil {
		return
	}
	if len(class.Scheduling.NodeSelector) > 0 {
		spec.NodeSelector = labels.Merge(class.Scheduling.NodeSelector, spec.NodeSelector)
	}
	// The API server then drops each toleration that another one makes needless.
	all := slices.Concat(spec.Tolerations, class.Scheduling.DeepCopy().Tolerations)
	spec.Tolerations = nil
	for i, t := range all {
		equal := func(other corev1.Toleration) bool { return equality.Semantic.DeepEqual(t, other) }
		if !slices.ContainsFunc(spec.Tolerations, func(kept corev1.Toleration) bool { return equal(kept) || subsumes(kept, t) }) &&
			!slices.ContainsFunc(all[i+1:], func(later corev1.Toleration) bool { return subsumes(later, t) && !equal(later) }) {
			spec.Tolerations = append(spec.Tolerations, t)
		}
	}
}

// subsumes reports whether wide tolerates all that narrow does, for as long.
func subsumes(wide, narrow corev1.Toleration) bool {
	anyValue := wide.Operator == corev1.TolerationOpExists
	sameValue := cmp.Or(wide.Operator, corev1.TolerationOpEqual) == corev1.TolerationOpEqual && narrow.Operator == corev1.TolerationOpEqual && wide.Value == narrow.Value
	longEnough := wide.Effect != corev1.TaintEffectNoExecute ||
		ptr.Deref(wide.TolerationSeconds, math.MaxInt64) >= ptr.Deref(narrow.TolerationSeconds, math.MaxInt64)
	return (anyValue || sameValue) && longEnough &&
		(wide.Key == narrow.Key || wide.Key == "" && anyValue) && (wide.Effect == narrow.Effect || wide.Effect == "")
}
