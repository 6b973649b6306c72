package fit

import corev1 "k8s.io/api/core/v1"

var deferredResizeCheck = check{
	name: "DeferredPodScheduling",
	doc:  "Unknown for a bound pod whose resize is deferred, where the scheduler may preempt other pods for it.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		if !q.resizePreemption || q.pod.Spec.NodeName == "" || !isResizeDeferred(q.pod) {
			return test{}, nil
		}
		return test{everywhere: func(out *report) {
			out.unknown(func() Reason {
				return Reason{
					Path:    "status.conditions",
					Summary: "the pod waits for a resize",
					Problem: "the pod's resize is deferred, and whether the scheduler would preempt other pods for it was not checked",
					Remedy:  "use CheckResize to learn what the pod's node lacks",
				}
			})
		}}, nil
	},
}

func isResizeDeferred(p *corev1.Pod) bool {
	pending := pendingResizeOf(p)
	return pending != nil && pending.Reason == corev1.PodReasonDeferred
}
