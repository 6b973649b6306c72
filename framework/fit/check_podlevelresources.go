package fit

import (
	"github.com/nodefit/nodefit/internal/releases"
)

var podLevelResourcesCheck = check{
	name: "PodLevelResources",
	doc:  "No if the pod has pod-level resources, and the kubelet runs on Windows or has their gate off (KEP-2837).",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		if !hasPodLevel(q.pod) {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			// Before 1.34 the kubelet admits such a pod in any case.
			if !p.version.AtLeast(releases.V134) || !p.isWindows() && p.gateOn("PodLevelResources") {
				return
			}
			out.no(func() Reason {
				reason := Reason{
					Path:    specPath("resources").String(),
					Summary: "does not support pod-level resources",
					Problem: "the pod has pod-level resources, and the kubelet's feature gate PodLevelResources is off",
					Remedy:  "turn the gate on, or set the resources on the containers",
				}
				if p.isWindows() {
					reason.Problem = "the pod has pod-level resources, which a Windows node does not support"
					reason.Remedy = "select Linux nodes, or set the resources on the containers"
				}
				return reason
			})
		}}, nil
	},
}
