package fit

import "strings"

var kubeletConfigCheck = check{
	name: "KubeletConfig",
	doc:  "No if the node's kubelet would not start on the configuration that the caller gave.",
	by:   Kubelet,
	prepare: func(*inquiry) (test, error) {
		return test{onProfile: func(p *profile, out *report) {
			if p.startError == nil {
				return
			}
			out.no(func() Reason {
				return Reason{
					Summary: "its kubelet would not start",
					Problem: strings.ReplaceAll(p.startError.Error(), "\n", "; "),
					Remedy:  "correct the kubelet's configuration",
				}
			})
		}}, nil
	},
}

// withoutConfig completes the remedy of a reason that is Unknown for want of the kubelet's configuration.
func (p *profile) withoutConfig(reason Reason) Reason {
	if p.settings == nil {
		reason.Problem += "; the kubelet's configuration was not given"
		reason.Remedy = "give the kubelet's configuration; if it has the defaults, " + reason.Remedy
	}
	return reason
}
