package fit

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/cow"
)

var podAffinityCheck = check{
	name: "InterPodAffinity",
	doc:  "No if the pod's required affinity or anti-affinity, or the anti-affinity of a pod that is already there, rules the node's topology domain out.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		terms, err := affinityOf(q.pod)
		if err != nil {
			return test{}, err
		}
		attraction, repulsions := q.attractionOf(terms), append(q.ownRepulsions(), q.othersRepulsions()...)
		if attraction == nil && len(repulsions) == 0 {
			return test{}, nil
		}
		t := test{onNode: func(n *node, out *report) {
			if attraction != nil {
				attraction.judge(n, out)
			}
			for _, r := range repulsions {
				r.judge(n, out)
			}
		}}
		if !q.oneNodeOnly && (attraction == nil || attraction.doubt == "") && !slices.ContainsFunc(repulsions, func(r repulsion) bool { return r.doubt != "" }) {
			t.refused = func() nodeSet {
				refused := q.noNodes()
				if attraction != nil {
					refused = q.allNodes().removeAll(attraction.nodes())
				}
				for _, r := range repulsions {
					refused.addAll(r.occupied())
				}
				return refused
			}
		}
		return t, nil
	},
}

// selectedPods is the groups of pods that some terms all select.
type selectedPods struct {
	certain, doubtful []cow.Set[*pod]
	// doubt names a Namespace that was not given, on which a doubtful group depends.
	doubt string
}

func (s *state) selectsAll(terms []*affinityTerm, p *podLabels) Answer {
	answer := Yes
	for _, term := range terms {
		answer = answer.and(s.selects(term, p))
	}
	return answer
}

func (s *state) podsSelectedBy(terms ...*affinityTerm) (selected selectedPods) {
	for group := range s.candidates(terms[0].selector, terms[0].possibleNamespaces()) {
		switch s.selectsAll(terms, group.common) {
		case Yes:
			selected.certain = append(selected.certain, group.pods)
		case Unknown:
			selected.doubtful = append(selected.doubtful, group.pods)
			selected.doubt = min(cmp.Or(selected.doubt, group.common.namespace), group.common.namespace)
		}
	}
	return selected
}

// answering returns a test for the pods of which the terms give one answer.
func (s *state) answering(answer Answer, terms ...*affinityTerm) func(*pod) bool {
	return func(p *pod) bool { return s.selectsAll(terms, p.podLabels) == answer }
}

// otherNodesNotGiven is the reason for a rule about a whole domain, when only one node is known.
func otherNodesNotGiven(path *field.Path, topologyKey string) Reason {
	return Reason{
		Path:    path.String(),
		Summary: "the other nodes were not given",
		Problem: fmt.Sprintf("the rule over %s depends on the pods of other nodes, which were not given", topologyKey),
		Remedy:  "use a Cluster that has all the nodes and pods",
	}
}
