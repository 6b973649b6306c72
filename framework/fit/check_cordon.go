package fit

import corev1 "k8s.io/api/core/v1"

var cordonCheck = check{
	name: "NodeUnschedulable",
	doc:  "No if the node is cordoned, and the pod does not tolerate that.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
		if tolerates(q.pod.Spec.Tolerations, &cordon, q.numericTolerations) {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			if !p.Cordoned {
				return
			}
			out.no(func() Reason {
				return Reason{Path: tolerationsPath.String(), Summary: "cordoned", Problem: "the node is cordoned", Remedy: "run kubectl uncordon on the node"}
			})
		}}, nil
	},
}
