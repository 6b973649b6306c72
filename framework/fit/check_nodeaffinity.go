package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

var nodeAffinityCheck = check{
	name:           "NodeAffinity",
	doc:            "No if the node does not match the pod's node selector, or its required node affinity.",
	by:             Scheduler,
	kubeletRepeats: true,
	prepare: func(q *inquiry) (test, error) {
		wanted := nodeDemandsOf(&q.pod.Spec)
		if len(wanted.labels) == 0 && wanted.affinity == nil {
			return test{}, nil
		}
		return test{onNode: wanted.judge, refused: func() nodeSet { return q.allNodes().removeAll(wanted.nodes(q.state)) }}, nil
	},
}

// nodeDemands is a pod's node selector and its required node affinity.
type nodeDemands struct {
	labels   labelList
	affinity *nodeSelector
}

func nodeDemandsOf(spec *corev1.PodSpec) nodeDemands {
	demands := nodeDemands{labels: newLabelList(spec.NodeSelector)}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil {
		demands.affinity = newNodeSelector(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return demands
}

func (d nodeDemands) nodes(s *state) nodeSet {
	matching := d.affinity.nodes(s)
	for _, l := range d.labels {
		matching.keepOnly(s.noNodes().addStored(s.nodesByLabel.Get(l.key).byValue.Get(l.value)))
	}
	return matching
}

func (d nodeDemands) judge(n *node, out *report) {
	for _, l := range d.labels {
		if value, has := n.labels.Lookup(l.key); !has || value != l.value {
			out.no(func() Reason {
				return Reason{
					Path:    specPath("nodeSelector").Key(l.key).String(),
					Summary: fmt.Sprintf("not labelled %s=%s", l.key, l.value),
					Problem: fmt.Sprintf("the pod selects %s=%s, and the node has %s", l.key, l.value, n.labels.describe(l.key)),
					Remedy:  "label the node, or change the selector in the pod or its RuntimeClass",
				}
			})
		}
	}
	if !d.affinity.matches(n) {
		out.no(func() Reason {
			return Reason{
				Path:    specPath("affinity", "nodeAffinity", requiredField).String(),
				Summary: "outside the pod's node affinity",
				Problem: "the pod's node affinity requires " + d.affinity.mismatch(n),
				Remedy:  "label the node, or widen the node affinity",
			}
		})
	}
}
