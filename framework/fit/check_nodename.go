package fit

var nodeNameCheck = check{
	name:           "NodeName",
	doc:            "No if the pod names another node in spec.nodeName.",
	by:             Scheduler,
	kubeletRepeats: true,
	prepare: func(q *inquiry) (test, error) {
		wanted := q.pod.Spec.NodeName
		if wanted == "" {
			return test{}, nil
		}
		return test{
			onNode: func(n *node, out *report) {
				if n.name == wanted {
					return
				}
				out.no(func() Reason {
					return Reason{
						Path:    specPath("nodeName").String(),
						Summary: "the pod names another node",
						Problem: "the pod can run only on the node " + wanted,
						Remedy:  "create the pod without spec.nodeName, so that the scheduler chooses",
					}
				})
			},
			refused: func() nodeSet { return q.allNodes().removeAll(q.onlyNode(wanted)) },
		}, nil
	},
}
