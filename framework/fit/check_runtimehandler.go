package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/workload"
)

var runtimeHandlerCheck = check{
	name: "RuntimeHandler",
	doc:  "No if the node's container runtime lacks the pod's handler, or that handler lacks user namespaces (KEP-127) or recursive read-only mounts (KEP-3857). Such a pod is admitted, and never starts.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		handler := "" // the runtime's default
		if name := ptr.Deref(q.pod.Spec.RuntimeClassName, ""); name != "" {
			class := q.runtimeClasses.Get(name)
			switch {
			case class != nil:
				handler = class.Handler
			case slices.ContainsFunc(q.admission, func(r Reason) bool { return r.Check == runtimeClassAdmission.name }):
				return test{}, nil // That reason says the same.
			default:
				return test{everywhere: func(out *report) {
					out.unknown(func() Reason { return notGiven(runtimeClassPath, "RuntimeClass", name) })
				}}, nil
			}
		}
		ownUsers, readOnlyMount := !ptr.Deref(q.pod.Spec.HostUsers, true), recursiveReadOnlyMount(&q.pod.Spec)
		if handler == "" && !ownUsers && readOnlyMount == nil {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			capabilities, listed := p.Handlers[handler]
			if handler != "" && !listed {
				p.reportUnlistedHandler(handler, out)
				if len(p.Handlers) > 0 {
					return
				}
			}
			if ownUsers {
				p.needUserNamespaces(capabilities.UserNamespaces, out)
			}
			if readOnlyMount != nil {
				p.needRuntime(capabilities.RecursiveReadOnlyMounts, "recursive read-only mounts", readOnlyMount, handlersField, out)
			}
		}}, nil
	},
}

const handlersField = "status.runtimeHandlers"

var runtimeClassPath = specPath("runtimeClassName")

func (p *profile) reportUnlistedHandler(handler string, out *report) {
	// An older runtime lists no handlers at all, whichever it has.
	if len(p.Handlers) == 0 {
		out.unknown(func() Reason {
			return Reason{
				Path:    runtimeClassPath.String(),
				Summary: "does not list its runtime handlers",
				Problem: fmt.Sprintf("the pod needs the runtime handler %s, and the Node lists no handlers", handler),
				Remedy:  fmt.Sprintf("check the configuration of the container runtime, and list its handlers in the Node's %s", handlersField),
			}
		})
		return
	}
	out.no(func() Reason {
		return Reason{
			Path:    runtimeClassPath.String(),
			Summary: "lacks the runtime handler " + handler,
			Problem: fmt.Sprintf("the pod needs the runtime handler %s, which the node's container runtime does not have", handler),
			Remedy:  "add the handler to the runtime, or give the RuntimeClass a node selector for the nodes that have it",
		}
	})
}

func (p *profile) needUserNamespaces(capability *bool, out *report) {
	const gate = "UserNamespacesSupport"
	path := specPath("hostUsers")
	p.needRuntime(capability, "user namespaces", path, handlersField, out)
	if !p.gateOn(gate) {
		out.add(p.unlessConfigured(), func() Reason {
			return p.withoutConfig(Reason{
				Path:    path.String(),
				Summary: "its kubelet has user namespaces off",
				Problem: "the pod needs user namespaces, for which the kubelet's feature gate " + gate + " must be on",
				Remedy:  "turn the gate on",
			})
		})
	}
}

// recursiveReadOnlyMount returns the first mount that must be recursively read-only, or nil.
func recursiveReadOnlyMount(spec *corev1.PodSpec) *field.Path {
	for place, c := range workload.Containers(spec) {
		for i := range c.VolumeMounts {
			if ptr.Deref(c.VolumeMounts[i].RecursiveReadOnly, "") == corev1.RecursiveReadOnlyEnabled {
				return place.Path().Child("volumeMounts").Index(i).Child("recursiveReadOnly")
			}
		}
	}
	return nil
}
