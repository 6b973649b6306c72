package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/text"
)

var schedulerNameCheck = check{
	name: "SchedulerName",
	doc:  "Unknown for a pod of another scheduler, which may have rules of its own.",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		name := q.pod.Spec.SchedulerName
		if name == "" || name == corev1.DefaultSchedulerName {
			return test{}, nil
		}
		return test{everywhere: func(out *report) {
			out.unknown(func() Reason {
				return Reason{
					Path:    specPath("schedulerName").String(),
					Summary: "another scheduler decides",
					Problem: fmt.Sprintf("the pod is placed by the scheduler %s, and only the default scheduler's rules were checked", text.Quote(name)),
					Remedy:  "skip the check SchedulerName if that scheduler has the same filters",
				}
			})
		}}, nil
	},
}
