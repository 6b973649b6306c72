package fit

import corev1 "k8s.io/api/core/v1"

var taintsCheck = check{
	name: "TaintToleration",
	doc:  "No if the node has a NoSchedule or a NoExecute taint that the pod does not tolerate.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		return test{onProfile: func(p *profile, out *report) {
			for i := range p.Taints {
				if taint := &p.Taints[i]; q.repels(taint, q.pod.Spec.Tolerations) {
					out.no(func() Reason {
						reason := untolerated(taint)
						switch taint.Key {
						case corev1.TaintNodeUnschedulable:
							reason.Summary, reason.Remedy = "cordoned", "run kubectl uncordon on the node, which also removes this taint"
						case "node.cloudprovider.kubernetes.io/uninitialized":
							reason.Remedy = "wait for the cloud controller manager to remove this taint, or remove it from a predicted Node"
						}
						return reason
					})
				}
			}
		}}, nil
	},
}
