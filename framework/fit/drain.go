package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/podutil"
)

// Fate is what becomes of a pod when its node is removed.
type Fate string

// The fates.
const (
	// Moves means that the pod's replacement fits another node.
	Moves Fate = "Moves"
	// Stranded means that it fits none.
	Stranded Fate = "Stranded"
	// Undecided means that it may fit one, or that the pod was not given.
	Undecided Fate = "Undecided"
	// NotRecreated means that the pod has no controller to bring it back.
	NotRecreated Fate = "NotRecreated"
	// TiedToNode means that the pod goes with its node; see [podutil.IsTiedToNode].
	TiedToNode Fate = "TiedToNode"
	// Ending means that the pod has finished, or is already being deleted.
	Ending Fate = "Ending"
)

// Move says what becomes of one pod of a drained node. To compare moves, marshal them to JSON.
type Move struct {
	// Pod is a namespace and a name.
	Pod  string `json:"pod"`
	From string `json:"from"`
	Fate Fate   `json:"fate"`
	// To is set if the pod moves.
	To string `json:"to,omitempty"`
	// Survey says why a pod is Stranded or Undecided. It is nil for a pod that was not given.
	Survey *Survey `json:"survey,omitempty"`
}

// String returns the pod and its fate, with its new node or the reasons why it has none.
func (m Move) String() string {
	line := text.Printable(m.Pod) + ": " + string(m.Fate)
	switch {
	case m.To != "":
		return line + " to " + text.Printable(m.To)
	case m.Survey != nil:
		return line + ": " + m.Survey.String()
	case m.Fate == Undecided:
		return line + ": the pod was not given"
	}
	return line
}

// Drain removes nodes, and places their pods on the others as [Cluster.Place]
// does. It returns a move for every pod of those nodes. It does not judge
// PodDisruptionBudgets, or data that a pod keeps on its node.
//
// A cluster does not keep whole pods, so give them again. They move in the
// order given, and those of other nodes are passed over. A pod that the cluster
// has on those nodes and that is not given comes last, and is Undecided if it
// would have to move. See [Cluster.AddNode] for what changes.
func (c *Cluster) Drain(nodes []string, pods []inference.PodInfo) (moves []Move, err error) {
	err = c.transact(func(s *state) (*state, error) {
		s = s.clone()
		evicted, err := s.evict(nodes)
		if err != nil {
			return nil, err
		}
		drained, seen, order := setOf(nodes), map[objectKey]bool{}, s.nodesByName()
		for i, info := range pods {
			if !info.IsValid() {
				return nil, fmt.Errorf("pod %d: %w", i, errNoPod)
			}
			if !drained[info.Spec.NodeName] {
				continue
			}
			old := copyPod(info)
			if seen[keyOf(old)] || old.Name == "" {
				return nil, fmt.Errorf("pod %d, %s, has no name or is given twice", i, text.Quote(keyOf(old).String()))
			}
			seen[keyOf(old)] = true
			delete(evicted, keyOf(old))
			var move Move
			if s, move, err = s.move(old, info, order); err != nil {
				return nil, fmt.Errorf("pod %s: %w", text.Quote(keyOf(old).String()), err)
			}
			moves = append(moves, move)
		}
		moves = append(moves, slices.SortedFunc(maps.Values(evicted), func(a, b Move) int { return strings.Compare(a.Pod, b.Pod) })...)
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	return moves, nil
}

// evict removes nodes with their pods, and returns what can be said of each pod without its spec.
func (s *state) evict(nodes []string) (map[objectKey]Move, error) {
	evicted := map[objectKey]Move{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(nodes))) {
		n := s.nodeNamed(name)
		if n == nil {
			return nil, fmt.Errorf("the cluster has no node %s", text.Quote(name))
		}
		for _, p := range slices.Collect(n.pods.Keys()) {
			evicted[p.key()] = Move{Pod: p.key().String(), From: name, Fate: p.fate}
			s.removePod(p.key())
		}
		s.removeNode(name)
	}
	return evicted, nil
}

// fateOf classifies a pod. It is Undecided for one that needs another node.
func fateOf(p *corev1.Pod) Fate {
	switch {
	case podutil.IsTiedToNode(p):
		return TiedToNode
	case podutil.IsFinished(p), podutil.IsTerminating(p):
		return Ending
	case podutil.IsUncontrolled(p):
		return NotRecreated
	}
	return Undecided
}

// move places the replacement of old, which is a private copy of the pod that info views.
func (s *state) move(old *corev1.Pod, info inference.PodInfo, order []nodeRef) (*state, Move, error) {
	move := Move{Pod: keyOf(old).String(), From: old.Spec.NodeName, Fate: fateOf(old)}
	if move.Fate != Undecided {
		return s, move, nil
	}
	old.Spec.NodeName, old.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
	s, placement, err := s.withNewEphemeralClaims(old).place(viewOf(old, info), order)
	if err != nil {
		return nil, move, err
	}
	switch move.To, move.Survey = placement.Node, placement.Survey; {
	case move.To != "":
		move.Fate = Moves
	case move.Survey.Answer() == No:
		move.Fate = Stranded
	}
	return s, move, nil
}

// withNewEphemeralClaims returns the state in which a replaced pod's ephemeral
// volumes start over. Where a volume is provisioned at once, its place is not known.
func (s *state) withNewEphemeralClaims(p *corev1.Pod) *state {
	for _, use := range claimUsesOf(p) {
		if c := s.resolve(use); use.ephemeral && c.record != nil {
			s = s.clone()
			fresh := &claim{class: c.record.class, size: c.record.size, controller: p.UID, controlled: true}
			s.claims.SetOrDelete(s.owner, use.claim, fresh, c.class != nil && c.class.waits)
		}
	}
	return s
}
