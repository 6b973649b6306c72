package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/podutil"
)

var portsCheck = check{
	name:           "NodePorts",
	doc:            "No if another pod on the node holds a host port that the pod wants.",
	by:             Scheduler,
	kubeletRepeats: true,
	prepare: func(q *inquiry) (test, error) {
		wanted := hostPortsOf(&q.pod.Spec)
		if len(wanted) == 0 {
			return test{}, nil
		}
		return test{onNode: func(n *node, out *report) {
			for _, port := range wanted {
				if holders := n.holdersOf(func(held *holdings) bool { return slices.ContainsFunc(held.ports, port.overlaps) }); len(holders) > 0 {
					out.no(func() Reason {
						return Reason{
							Path:              port.container.Path().Child("ports").Index(port.index).Child("hostPort").String(),
							Summary:           fmt.Sprintf("host port %s is taken", port),
							Problem:           fmt.Sprintf("port %s is held by %s", port, listPods(holders)),
							Remedy:            "use another host port or host IP, or move the pod that holds the port",
							RemovingPodsHelps: true,
						}
					})
				}
			}
		}}, nil
	},
}

const everyAddress = "0.0.0.0"

type hostPort struct {
	address  string
	protocol corev1.Protocol
	number   int32

	container workload.Place
	index     int
}

// hostPortsOf leaves out the init containers that end before the pod starts.
func hostPortsOf(spec *corev1.PodSpec) (ports []hostPort) {
	for place, c := range workload.Containers(spec) {
		for i, port := range c.Ports {
			if port.HostPort > 0 && (!place.Init || podutil.IsSidecar(c)) {
				ports = append(ports, hostPort{cmp.Or(port.HostIP, everyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort, place, i})
			}
		}
	}
	return ports
}

func (p hostPort) overlaps(other hostPort) bool {
	return p.number == other.number && p.protocol == other.protocol &&
		(p.address == other.address || p.address == everyAddress || other.address == everyAddress)
}

// String returns a form like "443" or "53/UDP on 192.0.2.10".
func (p hostPort) String() string {
	written := strconv.Itoa(int(p.number))
	if p.protocol != corev1.ProtocolTCP {
		written += "/" + string(p.protocol)
	}
	if p.address != everyAddress {
		written += " on " + p.address
	}
	return written
}
