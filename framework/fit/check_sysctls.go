package fit

import (
	"cmp"
	"fmt"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/names"
)

var sysctlsCheck = check{
	name: "Sysctls",
	doc:  "No if the pod sets a sysctl that is neither safe nor allowed. Unknown for an unsafe one without the kubelet's configuration.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		spec := &q.pod.Spec
		if spec.SecurityContext == nil || len(spec.SecurityContext.Sysctls) == 0 {
			return test{}, nil
		}
		shared := map[names.SysctlNamespace]bool{names.Network: spec.HostNetwork, names.IPC: spec.HostIPC, names.User: ptr.Deref(spec.HostUsers, true)}
		return test{onProfile: func(p *profile, out *report) {
			for i, set := range spec.SecurityContext.Sysctls {
				if answer, reason := judgeSysctl(names.DottedSysctl(set.Name), shared, p); answer != Yes {
					reason.Path = specPath("securityContext", "sysctls").Index(i).Child("name").String()
					reason.Summary = cmp.Or(reason.Summary, "does not allow the sysctl "+set.Name)
					out.add(answer, func() Reason { return reason })
				}
			}
		}}, nil
	},
}

// judgeSysctl takes a dotted name, and the namespaces that the pod shares with its node.
func judgeSysctl(name string, shared map[names.SysctlNamespace]bool, p *profile) (Answer, Reason) {
	namespace, allowed := names.SysctlNamespaceOf(name, p.version), false
	if p.settings != nil {
		if under := names.AllowedSysctl(name, p.settings.AllowedUnsafeSysctls, p.version); under != names.NotNamespaced {
			namespace, allowed = under, true
		}
	}
	oldestKernel, safe := names.SafeSysctl(name, p.version)
	kernel, kernelErr := utilversion.ParseGeneric(p.Kernel)
	allow := fmt.Sprintf("add %s to the kubelet's allowedUnsafeSysctls, or remove it from the pod", name)
	switch {
	case p.isWindows():
		return No, Reason{Problem: "a Windows node has no sysctls", Remedy: "select Linux nodes, or remove the sysctl"}
	case shared[namespace]:
		return No, Reason{
			Problem: fmt.Sprintf("%s is in the %s namespace, which the pod shares with the node", name, namespace),
			Remedy:  fmt.Sprintf("give the pod its own %s namespace, or remove the sysctl", namespace),
		}
	case allowed, safe && (oldestKernel == "" || kernelErr == nil && kernel.AtLeast(utilversion.MustParseGeneric(oldestKernel))):
		return Yes, Reason{}
	case safe && kernelErr != nil:
		return Unknown, Reason{
			Summary: "does not show its kernel version",
			Problem: fmt.Sprintf("%s is safe from Linux %s, and the Node does not show its kernel version", name, oldestKernel),
			Remedy:  "set the Node's status.nodeInfo.kernelVersion",
		}
	case safe:
		return p.unlessConfigured(), p.withoutConfig(Reason{Problem: fmt.Sprintf("%s is safe only from Linux %s, and the node has %s", name, oldestKernel, p.Kernel), Remedy: allow})
	case names.SysctlCouldBeAllowed(name, p.version):
		return p.unlessConfigured(), p.withoutConfig(Reason{Problem: fmt.Sprintf("%s is an unsafe sysctl, which a kubelet rejects unless it is told to allow it", name), Remedy: allow})
	}
	return No, Reason{
		Problem: fmt.Sprintf("%s would change the whole node, so a %s kubelet cannot allow it", name, p.version),
		Remedy:  "set it on the node itself, and remove it from the pod",
	}
}
