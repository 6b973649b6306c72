package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

const numericTolerationsGate = "TaintTolerationComparisonOperators"

var tolerationsPath = specPath("tolerations")

// tolerates reports whether one of the tolerations covers a taint. numeric says
// whether the component knows the operators Gt and Lt. k8s.io/api has a method
// for this, but its signature would make the library depend on a logger.
func tolerates(tolerations []corev1.Toleration, taint *corev1.Taint, numeric bool) bool {
	return slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool {
		if t.Key != "" && t.Key != taint.Key || t.Effect != "" && t.Effect != taint.Effect {
			return false
		}
		if t.Operator != corev1.TolerationOpGt && t.Operator != corev1.TolerationOpLt {
			return t.Operator == corev1.TolerationOpExists || cmp.Or(t.Operator, corev1.TolerationOpEqual) == corev1.TolerationOpEqual && t.Value == taint.Value
		}
		bound, boundIsNumber := plainInteger(t.Value)
		value, valueIsNumber := plainInteger(taint.Value)
		return numeric && boundIsNumber && valueIsNumber && value != bound && (value > bound) == (t.Operator == corev1.TolerationOpGt)
	})
}

// plainInteger reads a number that has no plus sign and no leading zero.
func plainInteger(written string) (int64, bool) {
	n, err := strconv.ParseInt(written, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == written
}

// repels reports whether a taint keeps the scheduler from placing a pod with these tolerations.
func (s *settings) repels(taint *corev1.Taint, tolerations []corev1.Toleration) bool {
	return (taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute) &&
		!tolerates(tolerations, taint, s.numericTolerations)
}

// nodesTolerated returns the nodes that have no taint which repels the pod.
func (s *state) nodesTolerated(tolerations []corev1.Toleration) nodeSet {
	tolerated := s.noNodes()
	for _, group := range s.profiles.All() {
		if !slices.ContainsFunc(group.profile.Taints, func(taint corev1.Taint) bool { return s.repels(&taint, tolerations) }) {
			tolerated.addStored(group.nodes)
		}
	}
	return tolerated
}

func untolerated(taint *corev1.Taint) Reason {
	return Reason{
		Path:    tolerationsPath.String(),
		Summary: "untolerated taint " + taint.Key,
		Problem: fmt.Sprintf("the node has the taint %s, which the pod does not tolerate", taint.ToString()),
		Remedy:  "add a toleration for it, or remove the taint from the node",
	}
}
