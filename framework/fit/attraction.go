package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

// attraction is a pod's required affinity. Only a pod that all the terms select
// counts, and each term's domain must have one.
type attraction struct {
	terms     []*affinityTerm
	presences []*presence // one for each term
	// isFirst is true if the pod selects itself and no such pod runs yet. It may
	// then go anywhere, or else the first of its kind could never be scheduled.
	isFirst bool
	// doubt names a Namespace that was not given, and that could change the answer.
	doubt string
}

func (q *inquiry) attractionOf(terms []*affinityTerm) *attraction {
	if len(terms) == 0 {
		return nil
	}
	selected, self := q.podsSelectedBy(terms...), q.selectsAll(terms, q.self.podLabels)
	a := &attraction{terms: terms, doubt: selected.doubt}
	allOnHost := !slices.ContainsFunc(terms, func(t *affinityTerm) bool { return t.topologyKey != corev1.LabelHostname })
	for _, term := range terms {
		p := q.newPresence(term.topologyKey, selected.certain, q.answering(Yes, terms...))
		p.ownNodeOnly = p.ownNodeOnly && allOnHost
		a.presences = append(a.presences, p)
	}
	for _, n := range q.podsOnNodes(selected.certain) {
		if slices.ContainsFunc(a.presences, func(p *presence) bool { return p.ownNodeOnly || n.labels.Has(p.topologyKey) }) {
			return a
		}
	}
	if a.isFirst = self == Yes; self == Unknown {
		a.doubt = q.self.namespace
	}
	return a
}

func (a *attraction) judge(n *node, out *report) {
	for i, p := range a.presences {
		path := affinityPath.Index(i)
		switch {
		case !n.labels.Has(p.topologyKey):
			out.no(func() Reason { return lacksTopologyKey(path, p.topologyKey) })
		case p.near(n) != nil:
		case a.doubt != "":
			out.unknown(func() Reason { return notGiven(path.Child("namespaceSelector"), "Namespace", a.doubt) })
		case p.oneNodeOnly && (a.isFirst || p.topologyKey != corev1.LabelHostname):
			out.unknown(func() Reason { return otherNodesNotGiven(path, p.topologyKey) })
		case !a.isFirst:
			out.no(func() Reason {
				wanted := "all its affinity terms"
				if len(a.terms) == 1 {
					wanted = "the selector " + text.Quote(a.terms[0].selector.String())
				}
				return Reason{
					Path:      path.String(),
					Summary:   "no pod that the pod's affinity requires",
					Problem:   fmt.Sprintf("the pod must run beside one that matches %s, and there is none %s", wanted, p.where(n)),
					Remedy:    "start such a pod there first, or make the affinity preferred",
					Temporary: true,
				}
			})
		}
	}
}

// nodes returns the nodes that judge passes, if there is no doubt.
func (a *attraction) nodes() nodeSet {
	allowed := a.presences[0].allNodes()
	for _, p := range a.presences {
		if a.isFirst {
			allowed.keepOnly(p.nodesWith(p.topologyKey))
		} else {
			allowed.keepOnly(p.occupied())
		}
	}
	return allowed
}

func lacksTopologyKey(term *field.Path, topologyKey string) Reason {
	return Reason{
		Path:    term.Child("topologyKey").String(),
		Summary: "no label " + topologyKey,
		Problem: fmt.Sprintf("the node has no label %s, so it is in no topology domain", topologyKey),
		Remedy:  "label the node, or use another topology key",
	}
}
