package fit

import "github.com/nodefit/nodefit/podutil"

var validResourcesAdmission = admissionCheck{
	name:  "ValidResources",
	doc:   "No if the new or resized pod's requests and limits are invalid once the defaults are in, as when a LimitRange's default limit is below the pod's request.",
	judge: func(c *creation, out *report) { reportInvalid(c.accounting.InvalidAmounts(&c.pod.Spec), out) },
}

func reportInvalid(amounts []podutil.InvalidAmount, out *report) {
	for _, invalid := range amounts {
		out.no(func() Reason {
			return Reason{Path: invalid.Path, Summary: "the pod's resources are invalid", Problem: invalid.Problem, Remedy: invalid.Remedy}
		})
	}
}
