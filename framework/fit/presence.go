package fit

import (
	"iter"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/cow"
)

// presence tells in which topology domains some pods run. A domain is the set of nodes that have the same
// value of the topology key.
type presence struct {
	*state
	topologyKey string
	// ownNodeOnly makes each node a domain of its own, whatever its label's value.
	ownNodeOnly bool
	groups      []cow.Set[*pod]
	// includes tells whether a pod is in one of the groups.
	includes func(*pod) bool
	// byDomain is worked out when first needed, since a question about one node rarely needs it.
	byDomain func() map[string]*neighbours
}

// neighbours are the pods of a presence in one domain.
type neighbours struct {
	pods  []*pod
	names func() string
}

func newNeighbours() *neighbours {
	found := &neighbours{}
	found.names = sync.OnceValue(func() string { return listPods(found.pods) })
	return found
}

func (s *state) newPresence(topologyKey string, groups []cow.Set[*pod], includes func(*pod) bool) *presence {
	p := &presence{state: s, topologyKey: topologyKey, groups: groups, includes: includes}
	p.ownNodeOnly = s.hostnameMeansNode && topologyKey == corev1.LabelHostname
	p.byDomain = sync.OnceValue(func() map[string]*neighbours {
		domains := map[string]*neighbours{}
		for member, n := range p.labelled() {
			value := n.labels.Get(topologyKey)
			if domains[value] == nil {
				domains[value] = newNeighbours()
			}
			domains[value].pods = append(domains[value].pods, member)
		}
		return domains
	})
	return p
}

// podsOnNodes yields the pods of some groups whose Node was given, with that node.
func (s *state) podsOnNodes(groups []cow.Set[*pod]) iter.Seq2[*pod, *node] {
	return func(yield func(*pod, *node) bool) {
		for _, group := range groups {
			for p := range group.Keys() {
				if n := s.nodes.Get(p.slot); n.isPresent() && !yield(p, n) {
					return
				}
			}
		}
	}
}

// labelled yields the pods that are in some domain.
func (p *presence) labelled() iter.Seq2[*pod, *node] {
	return func(yield func(*pod, *node) bool) {
		for member, n := range p.podsOnNodes(p.groups) {
			if n.labels.Has(p.topologyKey) && !yield(member, n) {
				return
			}
		}
	}
}

// near returns the pods in a node's domain, or nil if there are none.
func (p *presence) near(n *node) *neighbours {
	value, inDomain := n.labels.Lookup(p.topologyKey)
	if !inDomain || len(p.groups) == 0 {
		return nil
	}
	if !p.ownNodeOnly && p.nodesByLabel.Get(p.topologyKey).byValue.Get(value).size > 1 {
		return p.byDomain()[value]
	}
	var found *neighbours
	for other := range n.pods.Keys() {
		if p.includes(other) {
			if found == nil {
				found = newNeighbours()
			}
			found.pods = append(found.pods, other)
		}
	}
	return found
}

// occupied returns the nodes for which near finds pods.
func (p *presence) occupied() nodeSet {
	occupied, domains := p.noNodes(), p.nodesByLabel.Get(p.topologyKey)
	// If there are as many values as nodes, as with host names, each domain is one node.
	alone := p.ownNodeOnly || domains.byValue.Len() == domains.all.size
	for _, group := range p.groups {
		for member := range group.Keys() {
			if alone {
				occupied.add(member.slot)
			} else if !occupied.has(member.slot) {
				if value, inDomain := p.nodes.Get(member.slot).labels.Lookup(p.topologyKey); inDomain {
					occupied.addStored(domains.byValue.Get(value))
				}
			}
		}
	}
	return occupied.keepOnly(p.nodesWith(p.topologyKey))
}

// where names a node's domain, like "on this node" or "in zone=a".
func (p *presence) where(n *node) string {
	if p.topologyKey == corev1.LabelHostname {
		return "on this node"
	}
	return "in " + n.labels.describe(p.topologyKey)
}
