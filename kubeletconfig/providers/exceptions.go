package providers

import (
	"regexp"
	"slices"
	"strings"
)

// celExpression matches an operator, a call or one of Karpenter's variables. A mistyped
// quantity such as 1GB has none of them, and so is still judged as a quantity.
var celExpression = regexp.MustCompile(`[*/(?_]|vcpus|\s[-+]\s`)

// karpenterException covers the CEL expressions that Karpenter evaluates for each instance type, and the field that it owns.
func karpenterException(field node) string {
	written, isText := field.value.(string)
	isReservation := strings.HasPrefix(field.path, "kubeReserved.") || strings.HasPrefix(field.path, "systemReserved.")
	switch {
	case field.path == "maxPods" && isText, isReservation && celExpression.MatchString(written):
		return "the expression in " + field.path + ", whose value depends on the instance type,"
	case field.path == "registerWithTaints":
		return "registerWithTaints, which Karpenter sets itself from the NodePool's taints,"
	}
	return ""
}

// openShiftException covers the fields for which the Machine Config Operator refuses a KubeletConfig.
func openShiftException(field node) string {
	if slices.Contains([]string{"cgroupDriver", "clusterDNS", "clusterDomain", "featureGates", "staticPodPath"}, field.path) {
		return field.path + ", which OpenShift does not allow in a KubeletConfig,"
	}
	return ""
}
