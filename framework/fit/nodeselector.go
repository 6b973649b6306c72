package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodefit/nodefit/internal/text"
)

// nodeSelector is a parsed NodeSelector. A node must match one of its terms.
// A nil selector matches every node.
type nodeSelector struct {
	terms []nodeTerm
}

// nodeTerm is a term whose requirements must all hold.
type nodeTerm struct {
	labels []labels.Requirement
	names  []nameRequirement
	// flaw says why the term matches no node, if it is empty or invalid.
	flaw string
}

// nameRequirement asks that the node have a name, or that it not have it.
type nameRequirement struct {
	name   string
	wanted bool
}

var nodeOperators = map[corev1.NodeSelectorOperator]selection.Operator{
	corev1.NodeSelectorOpIn:           selection.In,
	corev1.NodeSelectorOpNotIn:        selection.NotIn,
	corev1.NodeSelectorOpExists:       selection.Exists,
	corev1.NodeSelectorOpDoesNotExist: selection.DoesNotExist,
	corev1.NodeSelectorOpGt:           selection.GreaterThan,
	corev1.NodeSelectorOpLt:           selection.LessThan,
}

func newNodeSelector(from *corev1.NodeSelector) *nodeSelector {
	if from == nil {
		return nil
	}
	selector := &nodeSelector{}
	for _, term := range from.NodeSelectorTerms {
		selector.terms = append(selector.terms, newNodeTerm(term))
	}
	return selector
}

func newNodeTerm(from corev1.NodeSelectorTerm) (term nodeTerm) {
	if len(from.MatchExpressions)+len(from.MatchFields) == 0 {
		return nodeTerm{flaw: "an empty term matches no node"}
	}
	for _, expression := range from.MatchExpressions {
		r, err := labels.NewRequirement(expression.Key, nodeOperators[expression.Operator], slices.Clone(expression.Values))
		if err != nil {
			return nodeTerm{flaw: fmt.Sprintf("the requirement on %s is invalid, so its term matches no node", text.Quote(expression.Key))}
		}
		term.labels = append(term.labels, *r)
	}
	for _, f := range from.MatchFields {
		wanted := f.Operator == corev1.NodeSelectorOpIn
		if f.Key != metav1.ObjectNameField || len(f.Values) != 1 || !wanted && f.Operator != corev1.NodeSelectorOpNotIn {
			return nodeTerm{flaw: "matchFields takes only metadata.name, with In or NotIn and one value, so its term matches no node"}
		}
		term.names = append(term.names, nameRequirement{f.Values[0], wanted})
	}
	return term
}

// ignoringNames is for the affinity of a volume, whose matchFields the scheduler does not look at.
func (sel *nodeSelector) ignoringNames() *nodeSelector {
	for i := 0; sel != nil && i < len(sel.terms); i++ {
		sel.terms[i].names = nil
	}
	return sel
}

func (sel *nodeSelector) matches(n *node) bool {
	return sel == nil || slices.ContainsFunc(sel.terms, func(term nodeTerm) bool {
		return term.flaw == "" &&
			!slices.ContainsFunc(term.labels, func(r labels.Requirement) bool { return !r.Matches(&n.labels) }) &&
			!slices.ContainsFunc(term.names, func(r nameRequirement) bool { return (r.name == n.name) != r.wanted })
	})
}

// nodes is matches for every node at once.
func (sel *nodeSelector) nodes(s *state) nodeSet {
	if sel == nil {
		return s.allNodes()
	}
	matching := s.noNodes()
	for _, term := range sel.terms {
		if term.flaw != "" {
			continue
		}
		left := s.allNodes()
		for i := range term.labels {
			left.keepOnly(s.nodesMatching(&term.labels[i]))
		}
		for _, r := range term.names {
			named := s.onlyNode(r.name)
			if r.wanted {
				left.keepOnly(named)
			} else {
				left.removeAll(named)
			}
		}
		matching.addAll(left)
	}
	return matching
}

// mismatch says how a node that matches no term falls short of them.
func (sel *nodeSelector) mismatch(n *node) string {
	const mostTerms = 3
	var described []string
	for _, term := range sel.terms[:min(len(sel.terms), mostTerms)] {
		var unmet []string
		for _, r := range term.labels {
			if !r.Matches(&n.labels) {
				unmet = append(unmet, fmt.Sprintf("%s (the node has %s)", &r, n.labels.describe(r.Key())))
			}
		}
		for _, r := range term.names {
			if r.wanted && r.name != n.name {
				unmet = append(unmet, "the node "+r.name)
			} else if !r.wanted && r.name == n.name {
				unmet = append(unmet, "a node other than "+r.name)
			}
		}
		if term.flaw != "" {
			unmet = []string{"a condition that no node can meet (" + term.flaw + ")"}
		}
		described = append(described, strings.Join(unmet, " and "))
	}
	if others := len(sel.terms) - mostTerms; others > 0 {
		described = append(described, text.Count(others, "other term"))
	}
	return cmp.Or(strings.Join(described, ", or "), "a condition that no node can meet (it has no terms)")
}
