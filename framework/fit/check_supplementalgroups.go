package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/releases"
)

var supplementalGroupsCheck = check{
	name: "SupplementalGroupsPolicy",
	doc:  "No if the pod wants Strict supplemental groups, and the node's container runtime does not report them (KEP-3619).",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		security := q.pod.Spec.SecurityContext
		if security == nil || ptr.Deref(security.SupplementalGroupsPolicy, "") != corev1.SupplementalGroupsPolicyStrict {
			return test{}, nil
		}
		path := specPath("securityContext", "supplementalGroupsPolicy")
		return test{onProfile: func(p *profile, out *report) {
			// Before 1.33 the kubelet falls back to Merge.
			if p.version.AtLeast(releases.V133) {
				p.needRuntime(p.StrictGroups, "Strict supplemental groups", path, "status.features", out)
			}
		}}, nil
	},
}

// needRuntime reports a capability of the container runtime that a pod needs,
// unless the Node shows it. shownIn is the field of the Node that would.
func (p *profile) needRuntime(capability *bool, name string, path *field.Path, shownIn string, out *report) {
	switch p.runtimeCan(capability) {
	case No:
		out.no(func() Reason {
			return Reason{
				Path:    path.String(),
				Summary: "its runtime lacks " + name,
				Problem: fmt.Sprintf("the pod needs %s, which the node's container runtime does not support", name),
				Remedy:  "upgrade the node's container runtime, or select nodes that support it, since the scheduler does not check",
			}
		})
	case Unknown:
		out.unknown(func() Reason {
			return Reason{
				Path:    path.String(),
				Summary: "does not show whether its runtime supports " + name,
				Problem: fmt.Sprintf("the pod needs %s, and the Node does not show what its container runtime supports", name),
				Remedy:  fmt.Sprintf("copy %s from a running node with the same runtime", shownIn),
			}
		})
	}
}
