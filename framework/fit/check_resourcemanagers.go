package fit

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/kubeletconfig"
)

var resourceManagersCheck = check{
	name: "TopologyManager",
	doc:  "Unknown if the kubelet's configuration demands that the pod be aligned to NUMA nodes or whole cores, which the Node does not show.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		if q.isRunningAlready() {
			return test{}, nil
		}
		return test{onProfile: func(p *profile, out *report) {
			if setting := q.alignmentDemandedBy(p.settings); setting != "" {
				out.unknown(func() Reason {
					return Reason{
						Summary: "its hardware topology is not known",
						Problem: fmt.Sprintf("with %s the kubelet rejects a pod that it cannot align, and the Node does not show which CPUs, memory and devices are free", setting),
						Remedy:  "check the node's free resources with a topology-aware scheduler, or skip the check TopologyManager",
					}
				})
			}
		}}, nil
	},
}

// alignmentDemandedBy returns the setting under which the kubelet's resource managers may reject the pod, if there is one.
func (q *inquiry) alignmentDemandedBy(s *kubeletconfig.Settings) string {
	if s == nil {
		return ""
	}
	guaranteed := q.accounting.QOSClass(q.pod) == corev1.PodQOSGuaranteed
	pinsCPUs := guaranteed && s.CPUManagerPolicy == "static"
	hasDevices := slices.ContainsFunc(q.self.requests.others, func(x amount) bool { return names.IsExtended(x.name) })
	wholeCores, _ := strconv.ParseBool(s.CPUManagerPolicyOptions["full-pcpus-only"])
	switch policy := s.TopologyManagerPolicy; {
	case guaranteed && s.MemoryManagerPolicy == "Static":
		return "the memory manager policy Static"
	case (policy == "restricted" || policy == "single-numa-node") && (pinsCPUs || hasDevices):
		return "the topology manager policy " + policy
	case pinsCPUs && wholeCores:
		return "the CPU manager option full-pcpus-only"
	}
	return ""
}
