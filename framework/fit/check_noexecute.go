package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/podutil"
)

var noExecuteCheck = check{
	name: "NoExecuteTaints",
	doc:  "No if the kubelet finds a NoExecute taint untolerated. It tests them again with its own feature gates, for every pod but a static one.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		if podutil.IsStaticPod(q.pod) {
			return test{}, nil
		}
		tolerations := q.pod.Spec.Tolerations
		schedulerChecks := q.asked == Scheduler && !q.skipped[taintsCheck.name]
		return test{onProfile: func(p *profile, out *report) {
			for i := range p.Taints {
				switch taint := &p.Taints[i]; {
				case taint.Effect != corev1.TaintEffectNoExecute, schedulerChecks && q.repels(taint, tolerations):
				case !tolerates(tolerations, taint, true):
					out.no(func() Reason { return untolerated(taint) })
				case !tolerates(tolerations, taint, p.gateOn(numericTolerationsGate)):
					out.add(p.unlessConfigured(), func() Reason {
						reason := untolerated(taint)
						reason.Problem = fmt.Sprintf("the pod tolerates the taint %s only with Gt or Lt, which a kubelet does not know by default", taint.ToString())
						reason.Remedy = "turn on the kubelet's feature gate " + numericTolerationsGate
						return p.withoutConfig(reason)
					})
				}
			}
		}}, nil
	},
}
