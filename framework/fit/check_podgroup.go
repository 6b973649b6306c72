package fit

import "github.com/nodefit/nodefit/inference"

// A pod names its group with workloadRef in 1.35, and with schedulingGroup from 1.36.
var inPodGroup = inference.AnyOf(inference.SpecField("workloadRef"), inference.SpecField("schedulingGroup"))

var podGroupCheck = check{
	name: "GangScheduling",
	doc:  "Unknown for a pod in a pod group, which may be placed only together with the others (KEP-4671).",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		paths := inPodGroup.Paths(q.info, q.release)
		if len(paths) == 0 {
			return test{}, nil
		}
		return test{everywhere: func(out *report) {
			out.unknown(func() Reason {
				return Reason{
					Path:    paths[0],
					Summary: "the pod is in a pod group",
					Problem: "the pod is in a pod group, and whether the rest of the group fits was not checked",
					Remedy:  "place all the pods of the group on a fork of the cluster, with the check GangScheduling skipped",
				}
			})
		}}, nil
	},
}
