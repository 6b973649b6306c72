package fit

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/text"
)

var spreadCheck = check{
	name: "PodTopologySpread",
	doc:  "No if one more pod in the node's topology domain would exceed the maxSkew of a DoNotSchedule constraint (KEP-895).",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		spreads, err := q.spreads()
		if err != nil || len(spreads) == 0 {
			return test{}, err
		}
		t := test{onNode: func(n *node, out *report) {
			for _, s := range spreads {
				s.judge(n, out)
			}
		}}
		if !q.oneNodeOnly {
			t.refused = func() nodeSet {
				refused := q.noNodes()
				for _, s := range spreads {
					refused.addAll(s.refused())
				}
				return refused
			}
		}
		return t, nil
	},
}

// spread is one constraint, with the pods that it counts in each domain.
type spread struct {
	*state
	corev1.TopologySpreadConstraint
	path *field.Path
	// self is 1 if the pod counts towards the constraint, and otherwise 0.
	self int
	// eligible has the nodes whose pods count, and whose domains can be the emptiest.
	eligible nodeSet
	counts   map[string]int // of the domains that have pods
	// fewest is the count of the emptiest domain, or 0 while there are fewer than minDomains.
	fewest int
	// emptiest says what makes fewest as low as it is.
	emptiest func() string
}

func (q *inquiry) spreads() (spreads []*spread, err error) {
	var selectors []labels.Selector
	for i, c := range q.pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}
		s := &spread{state: q.state, TopologySpreadConstraint: c, path: specPath("topologySpreadConstraints").Index(i)}
		if c.MaxSkew < 1 {
			return nil, fmt.Errorf("%s is %d, and must be at least 1", s.path.Child("maxSkew"), c.MaxSkew)
		}
		written := c.LabelSelector.DeepCopy()
		if q.spreadLabelKeys {
			requireOwnValues(written, c.MatchLabelKeys, metav1.LabelSelectorOpIn, q.pod.Labels)
		}
		selector, err := parseSelector(written, s.path.Child("labelSelector"))
		if err != nil {
			return nil, err
		}
		spreads, selectors = append(spreads, s), append(selectors, selector)
	}
	if len(spreads) == 0 {
		return nil, nil
	}

	// A node that lacks the key of one constraint counts for none of them.
	labelled := q.allNodes()
	for _, s := range spreads {
		labelled.keepOnly(q.nodesWith(s.TopologyKey))
	}
	for i, s := range spreads {
		s.eligible = slices.Clone(labelled)
		if ptr.Deref(s.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
			s.eligible.keepOnly(nodeDemandsOf(&q.pod.Spec).nodes(q.state))
		}
		if ptr.Deref(s.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor {
			s.eligible.keepOnly(q.nodesTolerated(q.pod.Spec.Tolerations))
		}
		s.countPods(selectors[i], q.self.podLabels)
		s.findFewest()
	}
	return spreads, nil
}

func (s *spread) countPods(selector labels.Selector, own *podLabels) {
	s.counts = map[string]int{}
	if selector.Matches(&own.labels) {
		s.self = 1
	}
	if selector.Empty() && !s.emptySpreadSelectorCounts {
		return
	}
	for group := range s.candidates(selector, []string{own.namespace}) {
		if group.common.namespace != own.namespace || !selector.Matches(&group.common.labels) {
			continue
		}
		for p := range group.pods.Keys() {
			if !p.terminating && s.eligible.has(p.slot) {
				s.counts[s.nodes.Get(p.slot).labels.Get(s.TopologyKey)]++
			}
		}
	}
}

// domains yields the values of the key that some eligible node has.
func (s *spread) domains() iter.Seq[string] {
	return func(yield func(string) bool) {
		for value, nodes := range s.nodesByLabel.Get(s.TopologyKey).byValue.All() {
			if s.eligible.meets(nodes) && !yield(value) {
				return
			}
		}
	}
}

func (s *spread) findFewest() {
	s.emptiest = sync.OnceValue(s.describeEmptiest)
	if len(s.counts) < max(1, int(ptr.Deref(s.MinDomains, 1))) {
		return // Either some domain is empty, or there are too few domains.
	}
	s.fewest = math.MaxInt
	for value := range s.domains() {
		if s.fewest = min(s.fewest, s.counts[value]); s.fewest == 0 {
			return
		}
	}
}

func (s *spread) describeEmptiest() string {
	values := slices.Sorted(s.domains())
	if least := int(ptr.Deref(s.MinDomains, 1)); len(values) < least {
		return fmt.Sprintf("the emptiest domain counts as 0, because there are %d and minDomains is %d", len(values), least)
	}
	i := slices.IndexFunc(values, func(value string) bool { return s.counts[value] == s.fewest })
	return fmt.Sprintf("%s=%s has %d", s.TopologyKey, values[i], s.fewest)
}

func (s *spread) isTooFull(value string) bool {
	return s.counts[value]+s.self-s.fewest > int(s.MaxSkew)
}

func (s *spread) judge(n *node, out *report) {
	switch value, inDomain := n.labels.Lookup(s.TopologyKey); {
	case !inDomain:
		out.no(func() Reason { return lacksTopologyKey(s.path, s.TopologyKey) })
	case s.oneNodeOnly:
		out.unknown(func() Reason { return otherNodesNotGiven(s.path, s.TopologyKey) })
	case s.isTooFull(value):
		out.no(func() Reason {
			remedy := "make room in the emptiest domain, or raise maxSkew"
			if ptr.Deref(s.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor {
				remedy += "; if all its nodes are cordoned or tainted, set nodeTaintsPolicy to Honor"
			}
			return Reason{
				Path:    s.path.String(),
				Summary: "would exceed the skew over " + s.TopologyKey,
				Problem: fmt.Sprintf("%s=%s would have %s while %s, and maxSkew is %d",
					s.TopologyKey, value, text.Count(s.counts[value]+s.self, "matching pod"), s.emptiest(), s.MaxSkew),
				Remedy:            remedy,
				RemovingPodsHelps: true,
			}
		})
	}
}

func (s *spread) refused() nodeSet {
	refused := s.allNodes().removeAll(s.nodesWith(s.TopologyKey))
	for value := range s.counts {
		if s.isTooFull(value) {
			refused.addStored(s.nodesByLabel.Get(s.TopologyKey).byValue.Get(value))
		}
	}
	return refused
}
