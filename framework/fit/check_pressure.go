package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/podutil"
)

var pressureCheck = check{
	name: "NodePressure",
	doc:  "No if the node is under disk, memory or PID pressure, during which the kubelet rejects most new pods, whatever they tolerate.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		if isCritical(q.pod) || q.isRunningAlready() {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			if len(p.Pressure) == 1 && p.Pressure[0] == corev1.NodeMemoryPressure && q.withstandsMemoryPressure() {
				return
			}
			for _, condition := range p.Pressure {
				out.no(func() Reason {
					return Reason{
						Summary:           "under " + string(condition),
						Problem:           fmt.Sprintf("the node has the condition %s, so its kubelet rejects the pod", condition),
						Remedy:            "free that resource on the node, and wait for the condition to clear",
						Temporary:         true,
						RemovingPodsHelps: true,
					}
				})
			}
		}}, nil
	},
}

// isRunningAlready is true if the kubelet is asked about a pod that it has started.
func (q *inquiry) isRunningAlready() bool {
	return q.asked == Kubelet && !q.resizing && q.pod.Status.Phase == corev1.PodRunning
}

func (q *inquiry) withstandsMemoryPressure() bool {
	taint := corev1.Taint{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule}
	return q.accounting.QOSClass(q.pod) != corev1.PodQOSBestEffort || tolerates(q.pod.Spec.Tolerations, &taint, false)
}

// systemPriorities are the two built-in priority classes. Pods of either are critical.
var systemPriorities = map[string]int32{"system-cluster-critical": criticalPriority, "system-node-critical": criticalPriority + 1000}

const criticalPriority = 2_000_000_000

func isCritical(p *corev1.Pod) bool {
	return podutil.IsStaticPod(p) || podutil.IsMirrorPod(p) || ptr.Deref(p.Spec.Priority, 0) >= criticalPriority
}
