package labels

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

var expressions = keyedList[corev1.NodeSelectorRequirement]{
	key:      func(e *corev1.NodeSelectorRequirement) *string { return &e.Key },
	identity: expressionIdentity,
	slot:     func(e corev1.NodeSelectorRequirement) string { return e.Key },
}

func expressionIdentity(e corev1.NodeSelectorRequirement) string {
	return fmt.Sprintf("%q %q %q", e.Key, e.Operator, sortedSet(e.Values))
}

func termIdentity(term corev1.NodeSelectorTerm) string {
	var parts []string
	for _, e := range term.MatchExpressions {
		parts = append(parts, "label "+expressionIdentity(e))
	}
	for _, e := range term.MatchFields {
		parts = append(parts, "field "+expressionIdentity(e))
	}
	return fmt.Sprint(sortedSet(parts))
}

func (w *walker) requiredNodeTerms(selector *corev1.NodeSelector, path *field.Path) {
	if selector == nil {
		return
	}
	walkTerms(w, &selector.NodeSelectorTerms,
		func(term *corev1.NodeSelectorTerm) (*corev1.NodeSelectorTerm, int32) { return term, 0 },
		func(i int) *field.Path { return path.Child("nodeSelectorTerms").Index(i) })
}

func (w *walker) preferredNodeTerms(terms *[]corev1.PreferredSchedulingTerm, path *field.Path) {
	termPath := func(i int) *field.Path { return path.Index(i).Child("preference") }
	original := *terms
	walkTerms(w, terms, func(t *corev1.PreferredSchedulingTerm) (*corev1.NodeSelectorTerm, int32) {
		return &t.Preference, t.Weight
	}, termPath)
	// The API server refuses such values elsewhere, and only warns of them here.
	for i, term := range original {
		for j, e := range term.Preference.MatchExpressions {
			for k, value := range e.Values {
				if len(validation.IsValidLabelValue(value)) > 0 {
					problem := text.Quote(value) + " is not a valid label value, so no node has it"
					w.findings = append(w.findings, Finding{
						Path: termPath(i).Child("matchExpressions").Index(j).Child("values").Index(k).String(), Key: e.Key,
						Reason: ReasonInvalidValue, Message: problem, Problem: problem,
					})
				}
			}
		}
	}
}

// walkTerms migrates each term of a list, and drops one that would then repeat
// another. It writes a new list, and leaves the old one as it was.
func walkTerms[T any](w *walker, list *[]T, termOf func(*T) (term *corev1.NodeSelectorTerm, weight int32), pathOf func(i int) *field.Path) {
	verdicts := make([][]verdict, len(*list))
	changing := func(i int) bool {
		return slices.ContainsFunc(verdicts[i], func(v verdict) bool { return v.reason.changes() })
	}
	for i := range *list {
		term, _ := termOf(&(*list)[i])
		verdicts[i] = expressions.judge(term.MatchExpressions)
	}
	if !slices.ContainsFunc(verdicts, func(v []verdict) bool { return v != nil }) {
		return
	}
	weights := map[string]int32{} // by identity, of the terms that will be there
	for i := range *list {
		if term, weight := termOf(&(*list)[i]); !changing(i) {
			weights[termIdentity(*term)] = weight
		}
	}

	kept := make([]T, 0, len(*list))
	for i, item := range *list {
		var overruled Reason
		if term, weight := termOf(&item); changing(i) {
			migrated := *term
			migrated.MatchExpressions = expressions.apply(term.MatchExpressions, verdicts[i])
			identity := termIdentity(migrated)
			switch twinWeight, hasTwin := weights[identity]; {
			case !hasTwin:
				*term, weights[identity] = migrated, weight
			case twinWeight == weight:
				overruled = ReasonRedundant
			default:
				overruled = ReasonConflict
			}
		}
		if overruled != ReasonRedundant {
			kept = append(kept, item)
		}
		for j, v := range verdicts[i] {
			if overruled != "" && v.reason.changes() {
				v.reason = overruled
			}
			if v.reason != "" {
				w.found(pathOf(i).Child("matchExpressions").Index(j).Child("key"), v.Deprecation, v.reason)
			}
		}
	}
	if w.rewrite {
		*list = kept
	}
}
