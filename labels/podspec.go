package labels

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	requiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

var (
	spreadConstraints = keyedList[corev1.TopologySpreadConstraint]{
		key:      func(c *corev1.TopologySpreadConstraint) *string { return &c.TopologyKey },
		identity: func(c corev1.TopologySpreadConstraint) string { return c.String() },
		// The API server refuses two constraints that agree in both.
		slot: func(c corev1.TopologySpreadConstraint) string {
			return c.TopologyKey + " " + string(c.WhenUnsatisfiable)
		},
	}
	requiredPodTerms = keyedList[corev1.PodAffinityTerm]{
		key:      func(t *corev1.PodAffinityTerm) *string { return &t.TopologyKey },
		identity: func(t corev1.PodAffinityTerm) string { return t.String() },
	}
	preferredPodTerms = keyedList[corev1.WeightedPodAffinityTerm]{
		key:      func(t *corev1.WeightedPodAffinityTerm) *string { return &t.PodAffinityTerm.TopologyKey },
		identity: func(t corev1.WeightedPodAffinityTerm) string { return t.String() },
		slot:     func(t corev1.WeightedPodAffinityTerm) string { return t.PodAffinityTerm.String() },
	}
	tolerations = keyedList[corev1.Toleration]{
		key: func(t *corev1.Toleration) *string { return &t.Key },
		identity: func(t corev1.Toleration) string {
			if t.Operator == corev1.TolerationOpEqual {
				t.Operator = ""
			}
			return t.String()
		},
	}
)

func (w *walker) barePodSpec(spec *corev1.PodSpec, path *field.Path) {
	if path == nil {
		path = field.NewPath("spec")
	}
	if spec != nil {
		w.podSpec(spec, path)
	}
}

func (w *walker) podSpec(spec *corev1.PodSpec, path *field.Path) {
	w.labelMap(spec.NodeSelector, path.Child("nodeSelector"))
	if affinity := spec.Affinity; affinity != nil {
		path := path.Child("affinity")
		if a := affinity.NodeAffinity; a != nil {
			w.requiredNodeTerms(a.RequiredDuringSchedulingIgnoredDuringExecution, path.Child("nodeAffinity", requiredKey))
			w.preferredNodeTerms(&a.PreferredDuringSchedulingIgnoredDuringExecution, path.Child("nodeAffinity", preferredKey))
		}
		w.podAffinity(affinity.PodAffinity, path.Child("podAffinity"))
		w.podAffinity((*corev1.PodAffinity)(affinity.PodAntiAffinity), path.Child("podAntiAffinity"))
	}
	spreadConstraints.walk(w, &spec.TopologySpreadConstraints, func(i int) *field.Path {
		return path.Child("topologySpreadConstraints").Index(i).Child("topologyKey")
	})
	w.tolerations(&spec.Tolerations, path.Child("tolerations"))
}

func (w *walker) podAffinity(affinity *corev1.PodAffinity, path *field.Path) {
	if affinity == nil {
		return
	}
	requiredPodTerms.walk(w, &affinity.RequiredDuringSchedulingIgnoredDuringExecution, func(i int) *field.Path {
		return path.Child(requiredKey).Index(i).Child("topologyKey")
	})
	preferredPodTerms.walk(w, &affinity.PreferredDuringSchedulingIgnoredDuringExecution, func(i int) *field.Path {
		return path.Child(preferredKey).Index(i).Child("podAffinityTerm", "topologyKey")
	})
}

// tolerations adds a toleration for the new key and keeps the old one, because a node may have only the old taint.
func (w *walker) tolerations(list *[]corev1.Toleration, path *field.Path) {
	var added []corev1.Toleration
	for i, v := range tolerations.judge(*list) {
		if v.reason == ReasonRedundant {
			v.reason = ReasonStillTolerated
		}
		if v.reason != "" {
			w.found(path.Index(i).Child("key"), v.Deprecation, v.reason)
		}
		if v.reason == ReasonReplaceable {
			w.findings[len(w.findings)-1].Message = fmt.Sprintf("%s is %s; tolerate %q too", v.Key, v.since(), v.Replacement)
			twin := *(*list)[i].DeepCopy()
			twin.Key = v.Replacement
			added = append(added, twin)
		}
	}
	if w.rewrite && len(added) > 0 {
		*list = slices.Concat(*list, added)
	}
}
