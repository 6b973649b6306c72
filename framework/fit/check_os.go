package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

var osCheck = check{
	name: "PodOS",
	doc:  "No if the pod's spec.os, or its label kubernetes.io/os, is not the node's operating system. The scheduler reads neither.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		type demand struct{ path, os string }
		var demands []demand
		if system := q.pod.Spec.OS; system != nil {
			demands = append(demands, demand{"spec.os.name", string(system.Name)})
		}
		if os, labelled := q.pod.Labels[corev1.LabelOSStable]; labelled {
			demands = append(demands, demand{"metadata.labels[" + corev1.LabelOSStable + "]", os})
		}
		if len(demands) == 0 {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			for _, d := range demands {
				if p.OS == "" {
					out.unknown(func() Reason {
						return Reason{
							Path:    d.path,
							Summary: "does not show its operating system",
							Problem: fmt.Sprintf("the pod is for %s, and the Node does not show its operating system", d.os),
							Remedy:  "set the Node's status.nodeInfo.operatingSystem",
						}
					})
				} else if p.OS != d.os {
					out.no(func() Reason {
						return Reason{
							Path:    d.path,
							Summary: "runs " + p.OS,
							Problem: fmt.Sprintf("the pod is for %s, and the node runs %s", d.os, p.OS),
							Remedy:  fmt.Sprintf("add the node selector %s=%s, so that the scheduler avoids the node", corev1.LabelOSStable, d.os),
						}
					})
				}
			}
		}}, nil
	},
}
