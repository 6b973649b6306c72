package fit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// repulsion is one required anti-affinity, as the pods with which the pod must not share a topology domain.
type repulsion struct {
	*presence
	// ownTerm is the pod's anti-affinity term, or nil if the other pods have the term.
	ownTerm *field.Path
	// doubt names a Namespace that was not given, without which it is not known
	// whether the term applies.
	doubt string
}

func (q *inquiry) ownRepulsions() (repulsions []repulsion) {
	for i, term := range q.self.antiAffinity {
		path, selected := antiAffinityPath.Index(i), q.podsSelectedBy(term)
		repulsions = append(repulsions, repulsion{q.newPresence(term.topologyKey, selected.certain, q.answering(Yes, term)), path, ""})
		if selected.doubt != "" {
			repulsions = append(repulsions, repulsion{q.newPresence(term.topologyKey, selected.doubtful, q.answering(Unknown, term)), path, selected.doubt})
		}
	}
	return repulsions
}

// othersRepulsions gathers the pods whose terms select the pod, by topology key.
func (q *inquiry) othersRepulsions() (repulsions []repulsion) {
	for group := range q.termsThatMaySelect(q.self.podLabels) {
		key, answer := group.common.topologyKey, q.selects(group.common, q.self.podLabels)
		if answer == No {
			continue
		}
		doubt := ""
		if answer == Unknown {
			doubt = q.self.namespace
		}
		i := slices.IndexFunc(repulsions, func(r repulsion) bool { return r.topologyKey == key && r.doubt == doubt })
		if i < 0 {
			i = len(repulsions)
			repulsions = append(repulsions, repulsion{doubt: doubt, presence: q.newPresence(key, nil, func(p *pod) bool {
				return slices.ContainsFunc(p.antiAffinity, func(t *affinityTerm) bool {
					return t.topologyKey == key && q.selects(t, q.self.podLabels) == answer
				})
			})})
		}
		repulsions[i].groups = append(repulsions[i].groups, group.pods)
	}
	slices.SortFunc(repulsions, func(a, b repulsion) int {
		return cmp.Or(cmp.Compare(a.topologyKey, b.topologyKey), cmp.Compare(a.doubt, b.doubt))
	})
	return repulsions
}

func (r repulsion) judge(n *node, out *report) {
	path := cmp.Or(r.ownTerm, field.NewPath("metadata", "labels"))
	switch found := r.near(n); {
	case found == nil:
		if r.oneNodeOnly && r.ownTerm != nil && r.topologyKey != corev1.LabelHostname && n.labels.Has(r.topologyKey) {
			out.unknown(func() Reason { return otherNodesNotGiven(path, r.topologyKey) })
		}
	case r.doubt != "":
		out.unknown(func() Reason { return notGiven(path, "Namespace", r.doubt) })
	case r.ownTerm != nil:
		out.no(func() Reason {
			return Reason{
				Path:              path.String(),
				Summary:           "has pods that the pod's anti-affinity avoids",
				Problem:           fmt.Sprintf("the pod has anti-affinity with %s %s", found.names(), r.where(n)),
				Remedy:            fmt.Sprintf("add a node with another value of %s, or make the anti-affinity preferred", r.topologyKey),
				RemovingPodsHelps: true,
			}
		})
	default:
		out.no(func() Reason {
			return Reason{
				Path:              path.String(),
				Summary:           "another pod's anti-affinity excludes the pod",
				Problem:           fmt.Sprintf("the anti-affinity of %s %s selects the pod", found.names(), r.where(n)),
				Remedy:            "change the pod's labels or that anti-affinity, or move the other pods",
				RemovingPodsHelps: true,
			}
		})
	}
}
