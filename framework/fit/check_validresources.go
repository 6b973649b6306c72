package fit

var validResourcesAdmission = admissionCheck{
	name: "ValidResources",
	doc:  "No if the new pod's requests and limits are invalid once the defaults are in, as when a LimitRange's default limit is below the pod's request.",
	judge: func(c *creation, out *report) {
		for _, invalid := range c.accounting.InvalidAmounts(&c.pod.Spec) {
			out.no(func() Reason {
				return Reason{Path: invalid.Path, Summary: "the pod's resources are invalid", Problem: invalid.Problem, Remedy: invalid.Remedy}
			})
		}
	},
}
