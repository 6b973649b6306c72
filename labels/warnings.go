package labels

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// GetNodeLabelDeprecatedMessage returns the API server's note on a label key,
// and whether the key is deprecated.
func GetNodeLabelDeprecatedMessage(key string) (string, bool) {
	d, deprecated := lookup(key)
	if !deprecated {
		return "", false
	}
	return d.advice(), true
}

// GetWarningsForRuntimeClass returns the API server's warnings for a
// RuntimeClass's node selector, in the order of the keys.
func GetWarningsForRuntimeClass(rc *nodev1.RuntimeClass) []string {
	if rc == nil || rc.Scheduling == nil {
		return nil
	}
	return mapWarnings(rc.Scheduling.NodeSelector, func(string) *field.Path { return field.NewPath("scheduling", "nodeSelector") })
}

// GetWarningsForNodeSelector returns the API server's warnings for a selector
// of nodes: those for its expressions, then those for its labels by key. The
// path may be nil.
func GetWarningsForNodeSelector(selector *metav1.LabelSelector, path *field.Path) []string {
	if selector == nil {
		return nil
	}
	return append(
		expressionWarnings(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) string { return e.Key }, path),
		mapWarnings(selector.MatchLabels, func(key string) *field.Path { return path.Child("matchLabels", key) })...)
}

// GetWarningsForNodeSelectorTerm returns the API server's warnings for the
// keys of a node affinity term. The path may be nil.
func GetWarningsForNodeSelectorTerm(term corev1.NodeSelectorTerm, path *field.Path) []string {
	return expressionWarnings(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) string { return e.Key }, path)
}

func mapWarnings(selector map[string]string, pathOf func(key string) *field.Path) (warnings []string) {
	for _, d := range deprecations {
		if _, used := selector[d.Key]; used {
			warnings = append(warnings, pathOf(d.Key).String()+": "+d.advice())
		}
	}
	return warnings
}

func expressionWarnings[T any](expressions []T, keyOf func(T) string, path *field.Path) (warnings []string) {
	for i, expression := range expressions {
		if d, deprecated := lookup(keyOf(expression)); deprecated {
			warnings = append(warnings, path.Child("matchExpressions").Index(i).Child("key").String()+": "+d.Key+" is "+d.advice())
		}
	}
	return warnings
}
