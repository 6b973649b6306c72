package fit

import (
	"iter"
	"math/bits"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"

	"github.com/nodefit/nodefit/internal/cow"
)

// state is a cluster at one moment. All its collections are copy-on-write, and
// the records in them are immutable, so clone takes constant time. Only the
// holder of a state that nobody else has seen may write to it.
type state struct {
	*settings
	owner *cow.Owner

	// Each node name has a slot, a small number that indexes the vectors and the
	// bit sets. A name keeps its slot while a Node, a pod or a config refers to it.
	slots     cow.Map[string, int]
	slotCount int
	freeSlots *freeSlot
	nodes     cow.Vector[*node]
	// room repeats each node's free resources, side by side for a quick scan.
	room cow.Vector[room]
	// present has the slots whose Node was given.
	present      storedNodeSet
	nodesByLabel cow.Map[string, labelValues]
	profiles     cow.Map[profileKey, profileGroup]

	// pods has the bound pods and the nominated ones. Only the bound ones are in the indexes.
	pods         cow.Map[objectKey, *pod]
	podsByLabels podGroups[*podLabels]
	podsByTerm   podGroups[*affinityTerm] // by required anti-affinity term
	claimUsers   cow.Index[objectKey, *pod]
	nominated    cow.Index[string, *pod] // by node name
	// simulated counts the names that were made up for pods placed from templates.
	simulated int

	namespaces     cow.Map[string, labelList]
	limitRanges    cow.Map[string, []*corev1.LimitRange] // by namespace, sorted by name
	runtimeClasses cow.Map[string, *nodev1.RuntimeClass]

	storageState
	deviceState
}

// freeSlot is an item of an immutable list.
type freeSlot struct {
	slot int
	next *freeSlot
}

// clone returns a copy to write to. s must not be written to afterwards.
func (s *state) clone() *state {
	copied := *s
	copied.owner = new(cow.Owner)
	return &copied
}

// nodeNamed returns a node whose Node was given, or nil.
func (s *state) nodeNamed(name string) *node {
	if slot, found := s.slots.Lookup(name); found {
		if n := s.nodes.Get(slot); n.isPresent() {
			return n
		}
	}
	return nil
}

// editNode replaces the record of a node name with a changed copy. It gives a
// new name a slot, and takes the slot from a name that nothing refers to any more.
func (s *state) editNode(name string, edit func(*node)) {
	n := &node{name: name}
	slot, found := s.slots.Lookup(name)
	switch {
	case found:
		*n = *s.nodes.Get(slot)
	case s.freeSlots != nil:
		n.slot, s.freeSlots = s.freeSlots.slot, s.freeSlots.next
	default:
		n.slot = s.slotCount
		s.slotCount++
	}
	if !found {
		s.slots.Set(s.owner, name, n.slot)
	}

	edit(n)

	s.room.Set(s.owner, n.slot, n.room())
	if n.isPresent() || n.pods.Len() > 0 || n.config != nil {
		s.nodes.Set(s.owner, n.slot, n)
		return
	}
	s.nodes.Set(s.owner, n.slot, nil)
	s.slots.Delete(s.owner, name)
	s.freeSlots = &freeSlot{n.slot, s.freeSlots}
}

// nodesIn yields the nodes of a set, in no fixed order. The loop may remove
// the current node from the set.
func (s *state) nodesIn(set nodeSet) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for i, chunk := range s.nodes.Chunks() {
			for word := set[i]; word != 0; word &= word - 1 {
				if !yield(chunk[bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}

// namesOf returns the names of the nodes of a set, sorted.
func (s *state) namesOf(set nodeSet) []string {
	names := make([]string, 0, set.count())
	for n := range s.nodesIn(set) {
		names = append(names, n.name)
	}
	slices.Sort(names)
	return names
}

func (s *state) noNodes() nodeSet { return make(nodeSet, (s.slotCount+wordBits-1)/wordBits) }

func (s *state) allNodes() nodeSet { return s.noNodes().addStored(s.present) }

// onlyNode returns the set of one node, which is empty if that was not given.
func (s *state) onlyNode(name string) nodeSet {
	set := s.noNodes()
	if n := s.nodeNamed(name); n != nil {
		set.add(n.slot)
	}
	return set
}
