package fit

var schedulingGatesCheck = check{
	name: "SchedulingGates",
	doc:  "No as long as the pod has a scheduling gate (KEP-3521).",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		held := q.pod.Spec.SchedulingGates
		if len(held) == 0 {
			return test{}, nil
		}
		return test{everywhere: func(out *report) {
			for i, gate := range held {
				out.no(func() Reason {
					return Reason{
						Path:      specPath("schedulingGates").Index(i).String(),
						Summary:   "held back by the scheduling gate " + gate.Name,
						Problem:   "the scheduler does not consider the pod while it has the scheduling gate " + gate.Name,
						Temporary: true,
						Remedy:    "remove the gate, or wait for the controller that added it to do so",
					}
				})
			}
		}}, nil
	},
}
