package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

var deferredResizeCheck = check{
	name: "DeferredPodScheduling",
	doc:  "Unknown for a bound pod whose resize is deferred, where the scheduler may preempt other pods for it.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		deferred := slices.ContainsFunc(q.pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodResizePending && c.Reason == corev1.PodReasonDeferred
		})
		if !q.resizePreemption || q.pod.Spec.NodeName == "" || !deferred {
			return test{}, nil
		}
		return test{everywhere: func(out *report) {
			out.unknown(func() Reason {
				return Reason{
					Path:    "status.conditions",
					Summary: "the pod waits for a resize",
					Problem: "the pod's resize is deferred, and whether the scheduler would preempt other pods for it was not checked",
					Remedy:  "use CheckBound to learn what the pod's node lacks",
				}
			})
		}}, nil
	},
}
