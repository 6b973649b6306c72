package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/cow"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// node is what is known under one node name. It is immutable; see [state.editNode].
type node struct {
	name string
	slot int

	// These come from the Node. profile is nil until that has been given.
	profile     *profile
	labels      labelList
	allocatable amounts

	config *kubeletconfig.Config

	pods cow.Set[*pod]
	// holders are the pods that have host ports or volumes, usually a small part of them.
	holders   cow.Set[*pod]
	requested amounts
}

// room is how much of the resources that every node has is still free.
type room struct{ cpu, memory, storage, pods int64 }

func (n *node) isPresent() bool { return n != nil && n.profile != nil }

func (n *node) room() room {
	have, used := &n.allocatable, &n.requested
	return room{have.cpu - used.cpu, have.memory - used.memory, have.storage - used.storage, have.pods - used.pods}
}

func (s *state) upsertNode(from *corev1.Node, _ []byte) error {
	s.editNode(from.Name, func(n *node) {
		if !n.isPresent() {
			s.present.mark(s.owner, n.slot, true)
		}
		// Most updates of a Node are heartbeats, which leave the indexes as they are.
		if newLabels := newLabelList(from.Labels); !slices.Equal(n.labels, newLabels) {
			s.markLabels(n, false)
			n.labels = newLabels
			s.markLabels(n, true)
		}
		n.allocatable = newAmounts(from.Status.Allocatable)
		s.joinProfile(n, traitsOf(from))
	})
	return nil
}

func (s *state) removeNode(name string) {
	s.editNode(name, func(n *node) {
		if n.isPresent() {
			s.present.mark(s.owner, n.slot, false)
			s.markLabels(n, false)
			s.leaveProfile(n)
		}
		n.labels, n.allocatable, n.config = nil, amounts{}, nil
	})
}

func (s *state) setKubeletConfig(name string, config *kubeletconfig.Config) {
	s.editNode(name, func(n *node) {
		if n.config = config; n.isPresent() {
			s.joinProfile(n, n.profile.traits)
		}
	})
}

// holdersOf returns the node's pods whose host ports or volumes conflict with the pod's.
func (n *node) holdersOf(inTheWay func(*holdings) bool) (pods []*pod) {
	for p := range n.holders.Keys() {
		if inTheWay(p.holdings) {
			pods = append(pods, p)
		}
	}
	return pods
}
