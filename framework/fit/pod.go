package fit

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/podutil"
)

// pod is what the checks need of a pod that takes room on a node. It is
// immutable once it is in a state. Pods that are alike share their labels and terms.
type pod struct {
	name string
	*podLabels
	slot     int
	requests amounts
	// awaited is the part of requests that the kubelet has not granted, while a resize is pending. It is usually nil.
	awaited *amounts
	// antiAffinity has the required terms, which bind the pods that come later.
	antiAffinity []*affinityTerm
	holdings     *holdings // nil if the pod has none
	// daemonSet is the name of the DaemonSet that controls the pod, if one does.
	daemonSet string
	// nominatedTo is the node that the scheduler keeps room on for a pod that is not bound yet.
	nominatedTo string
	priority    int32
	terminating bool
	// fate is what its classification says would become of the pod in a drain.
	fate Fate
}

// podLabels is what a selector sees of a pod.
type podLabels struct {
	groupKey
	namespace string
	labels    labelList
}

// holdings is the host ports and volumes of a pod, which other pods may then be unable to use.
type holdings struct {
	ports   []hostPort
	claims  []claimUse
	disks   []exclusiveDisk
	inlined []attachable
}

func (p *pod) key() objectKey { return objectKey{Namespace: p.namespace, Name: p.name} }

func newPodLabels(from *corev1.Pod) *podLabels {
	l := &podLabels{namespace: keyOf(from).Namespace, labels: newLabelList(from.Labels)}
	id := strconv.AppendQuote(make([]byte, 0, 256), l.namespace)
	for _, pair := range l.labels {
		for _, part := range [...]string{pair.key, pair.value} {
			// The length keeps the parts apart, whatever characters they have.
			id = append(append(strconv.AppendInt(id, int64(len(part)), 10), ':'), part...)
		}
	}
	l.id = string(id)
	return l
}

// indexEntries lists the pod under its namespace, and under each of its labels.
func (l *podLabels) indexEntries() []indexEntry {
	entries := []indexEntry{{namespace: l.namespace}}
	for _, pair := range l.labels {
		entries = append(entries, indexEntry{label: pair})
	}
	return entries
}

// newPod returns a usable record even with an error, which is about the pod's anti-affinity.
func newPod(from *corev1.Pod, requests corev1.ResourceList) (*pod, error) {
	p := &pod{
		name:        from.Name,
		podLabels:   newPodLabels(from),
		requests:    newAmounts(requests),
		priority:    ptr.Deref(from.Spec.Priority, 0),
		terminating: podutil.IsTerminating(from),
		fate:        fateOf(from),
	}
	p.requests.pods = 1
	if controller := metav1.GetControllerOfNoCopy(from); controller != nil && controller.Kind == daemonSetKind {
		p.daemonSet = controller.Name
	}
	held := holdings{hostPortsOf(&from.Spec), claimUsesOf(from), exclusiveDisksOf(&from.Spec), inlineAttachablesOf(&from.Spec)}
	if len(held.ports)+len(held.claims)+len(held.disks)+len(held.inlined) > 0 {
		p.holdings = ptr.To(held)
	}
	var err error
	p.antiAffinity, err = antiAffinityOf(from)
	return p, err
}

func (s *state) upsertPod(from *corev1.Pod, source []byte) error {
	if podutil.IsFinished(from) || from.Spec.NodeName == "" && from.Status.NominatedNodeName == "" {
		s.removePod(keyOf(from))
		return nil
	}
	requests := s.accounting.Requests(from)
	if source != nil && s.accounting.NeedsJSON() {
		totals, err := s.accounting.FromJSON(source)
		if err != nil {
			return err
		}
		requests = totals.Requests
	}
	p, err := newPod(from, requests)
	if pendingResizeOf(from) != nil {
		granted := newAmounts(s.accounting.Requests(allocatedPod(from)))
		p.awaited = ptr.To(newAmounts(s.accounting.Requests(from)).combine(granted, func(asked, granted int64) int64 { return max(0, asked-granted) }))
	}
	s.removePod(p.key())
	if from.Spec.NodeName != "" {
		s.bindPod(p, from.Spec.NodeName)
	} else {
		p.nominatedTo = from.Status.NominatedNodeName
		s.pods.Set(s.owner, p.key(), p)
		s.nominated.Mark(s.owner, p.nominatedTo, p, true)
	}
	if err != nil {
		return fmt.Errorf("the pod's resources are counted, but its invalid anti-affinity is ignored: %w", err)
	}
	return nil
}

// bindPod puts a record that no state has yet on a node.
func (s *state) bindPod(p *pod, nodeName string) {
	s.editNode(nodeName, func(n *node) {
		p.slot, p.nominatedTo = n.slot, ""
		n.requested = n.requested.plus(p.requests)
		s.markOnNode(n, p, true)
	})
	p.podLabels = s.podsByLabels.join(s.owner, p.podLabels, p)
	for i, term := range p.antiAffinity {
		p.antiAffinity[i] = s.podsByTerm.join(s.owner, term, p)
	}
	s.pods.Set(s.owner, p.key(), p)
}

func (s *state) removePod(key objectKey) {
	p := s.pods.Get(key)
	if p == nil {
		return
	}
	s.pods.Delete(s.owner, key)
	if p.nominatedTo != "" {
		s.nominated.Mark(s.owner, p.nominatedTo, p, false)
		return
	}
	s.podsByLabels.leave(s.owner, p.podLabels, p)
	for _, term := range p.antiAffinity {
		s.podsByTerm.leave(s.owner, term, p)
	}
	s.editNode(s.nodes.Get(p.slot).name, func(n *node) {
		s.markOnNode(n, p, false)
		if !n.requested.isSaturated() {
			n.requested = n.requested.minus(p.requests)
			return
		}
		n.requested = amounts{}
		for other := range n.pods.Keys() {
			n.requested = n.requested.plus(other.requests)
		}
	})
}

func (s *state) markOnNode(n *node, p *pod, present bool) {
	n.pods.SetOrDelete(s.owner, p, struct{}{}, present)
	if p.holdings == nil {
		return
	}
	n.holders.SetOrDelete(s.owner, p, struct{}{}, present)
	for _, use := range p.holdings.claims {
		if !use.ephemeral {
			s.claimUsers.Mark(s.owner, use.claim, p, present)
		}
	}
}

// without returns the state less one pod. That is s itself if it lacks the pod.
func (s *state) without(key objectKey) *state {
	if s.pods.Get(key) != nil {
		s = s.clone()
		s.removePod(key)
	}
	return s
}
