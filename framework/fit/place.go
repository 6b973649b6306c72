package fit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
)

// DaemonPod is the verdict on the pod that a DaemonSet would make for a new node.
type DaemonPod struct {
	// DaemonSet is a namespace and a name, like kube-system/kube-proxy.
	DaemonSet string `json:"daemonSet"`
	Verdict
}

// String returns the DaemonSet and its pod's answer, and below them a line for each reason.
func (d DaemonPod) String() string { return text.Printable(d.DaemonSet) + ": " + d.Verdict.String() }

// AddNode adds a node together with the pods that the DaemonSets would put on it,
// in the order given, and returns the verdict on each of those pods. One whose
// answer is No takes no room. One whose answer is Unknown does, so that the node's free resources are not overestimated.
//
// Like [Cluster.Place] and [Cluster.Drain] it changes the cluster, so call it on
// a [Cluster.Fork]. After an error nothing has changed.
func (c *Cluster) AddNode(node *corev1.Node, daemonSets ...runtime.Object) (pods []DaemonPod, err error) {
	o, err := readObject(node)
	if err != nil {
		return nil, err
	}
	err = c.transact(func(s *state) (*state, error) {
		if s.nodeNamed(node.Name) != nil {
			return nil, fmt.Errorf("the cluster already has a node %s; give the new one a name of its own", text.Quote(node.Name))
		}
		s = s.clone()
		if err := o.upsert(s); err != nil {
			return nil, err
		}
		for i, daemonSet := range daemonSets {
			d, err := newDaemon(daemonSet)
			if err != nil {
				return nil, fmt.Errorf("DaemonSet %d: %w", i, err)
			}
			n := s.nodeNamed(node.Name)
			if !d.nodes(s).has(n.slot) {
				continue
			}
			q, err := d.inquire(s, n)
			if err != nil {
				return nil, fmt.Errorf("DaemonSet %s: %w", text.Quote(d.key.String()), err)
			}
			verdict := q.verdict(n.name)
			if pods = append(pods, DaemonPod{d.key.String(), verdict}); verdict.Answer != No {
				s = q.bindTo(n.name)
			}
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	return pods, nil
}

// Placement says where a pod was put, or why it was left over. To compare
// placements, marshal them to JSON.
type Placement struct {
	// Pod is a namespace and a name. A pod without a name is given one.
	Pod string `json:"pod"`
	// Node is empty for a pod that was left over.
	Node string `json:"node,omitempty"`
	// Survey is set only for a pod that was left over, as things stood at its turn.
	Survey *Survey `json:"survey,omitempty"`
}

// String returns the pod with its node, or with the reasons why it has none.
func (p Placement) String() string {
	if p.Node != "" {
		return text.Printable(p.Pod + " goes to " + p.Node)
	}
	return text.Printable(p.Pod) + " is left over: " + p.Survey.String()
}

// Place binds the pods in turn, each to the first node by name whose answer is
// Yes, and returns a placement for each. Templates are accepted, and one without
// a name may be given many times.
//
// The scheduler would rank the nodes, and may choose others. A pod that is left
// over might fit after another choice, or in another order; the largest pods
// first usually does best. See [Cluster.AddNode] for what changes.
func (c *Cluster) Place(pods ...inference.PodInfo) (placements []Placement, err error) {
	err = c.transact(func(s *state) (*state, error) {
		seen, order := map[string]bool{}, s.nodesByName()
		for i, info := range pods {
			var placement Placement
			if s, placement, err = s.place(info, order); err != nil {
				return nil, fmt.Errorf("pod %d: %w", i, err)
			}
			if seen[placement.Pod] {
				return nil, fmt.Errorf("pod %s is given twice; give each pod a name of its own, or none", text.Quote(placement.Pod))
			}
			placements, seen[placement.Pod] = append(placements, placement), true
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	return placements, nil
}

type nodeRef struct {
	name string
	slot int
}

func (s *state) nodesByName() (order []nodeRef) {
	for n := range s.nodesIn(s.allNodes()) {
		order = append(order, nodeRef{n.name, n.slot})
	}
	slices.SortFunc(order, func(a, b nodeRef) int { return strings.Compare(a.name, b.name) })
	return order
}

// place leaves s as it is, and returns the state after one pod's turn. It tries the nodes in the given order.
func (s *state) place(info inference.PodInfo, order []nodeRef) (*state, Placement, error) {
	if meta := ptr.Deref(info.Meta, metav1.ObjectMeta{}); meta.Name == "" {
		s = s.clone()
		s.simulated++
		meta.Name = fmt.Sprint(meta.GenerateName, "simulated-", s.simulated)
		info.Meta = &meta
	}
	q, err := s.inquire(info, Scheduler)
	if err != nil {
		return nil, Placement{}, err
	}
	placement, survey := Placement{Pod: q.self.key().String()}, q.survey()
	first := slices.IndexFunc(order, func(n nodeRef) bool { return survey.yes.has(n.slot) })
	if first < 0 {
		placement.Survey = survey
		return s, placement, nil
	}
	placement.Node = order[first].name
	return q.bindTo(placement.Node), placement, nil
}

// bindTo returns the state with the pod on a node. The inquiry must not be used afterwards.
func (q *inquiry) bindTo(nodeName string) *state {
	s := q.clone()
	s.bindPod(q.self, nodeName)
	// As the scheduler does, have each waiting claim provisioned for this node.
	for _, use := range ptr.Deref(q.self.holdings, holdings{}).claims {
		if c := s.resolve(use); c.record != nil && c.waitsForNode() {
			selected := *c.record
			selected.selectedNode = nodeName
			s.claims.Set(s.owner, use.claim, &selected)
		}
	}
	return s
}
