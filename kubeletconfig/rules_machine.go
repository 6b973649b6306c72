package kubeletconfig

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const ruleMachine = "MachineSize"

// machineRules need the machine's capacity.
var machineRules = []rule{
	{id: ruleMachine, why: "The kubelet cannot reserve more than the machine has.", check: func(c *checker) {
		if c.host.capacity != nil {
			c.fitsMachine(c.reservations(), c.host.capacity)
		}
	}},
}

// fitsMachine has all that depends on the machine, so that a [Registration] need check nothing else for each size.
func (c *checker) fitsMachine(kept reservations, machine corev1.ResourceList) {
	cpus, memory := machine[corev1.ResourceCPU], machine[corev1.ResourceMemory]
	if cpus.Sign() <= 0 || memory.Sign() <= 0 {
		c.fail("", ReasonUnsupportedHost, "the machine has no CPU or no memory").remedy("give both cpu and memory in its capacity")
		return
	}
	if kept.lastCPU >= cpus.Value() {
		c.fail("reservedSystemCPUs", ReasonUnsupportedHost, "has CPU %d, and the machine's are numbered 0 to %d", kept.lastCPU, cpus.Value()-1).
			remedy("reserve CPUs that exist, or use a larger machine")
		return
	}
	for name, amount := range machine {
		if amount.Sign() < 0 {
			c.fail("", ReasonUnsupportedHost, "the machine has a negative amount of %s", label(string(name))).remedy("correct its capacity")
		} else if total := kept.of(name, amount); total.Cmp(amount) > 0 && c.reports(name) && !c.host.windows {
			c.reservesTooMuch(name, total, amount)
		}
	}
	if _, isShare := kept.shares[corev1.ResourceMemory]; isShare && c.managesMemory() {
		c.numaTotalIs(corev1.ResourceMemory, c.numaTotals()[corev1.ResourceMemory], kept.of(corev1.ResourceMemory, memory))
	}
}

func (c *checker) reservesTooMuch(name corev1.ResourceName, total, capacity resource.Quantity) {
	path := keyPath("evictionHard", thresholdSignals[name])
	if _, set := c.KubeReserved[string(name)]; set {
		path = keyPath("kubeReserved", string(name))
	} else if _, set := c.SystemReserved[string(name)]; set {
		path = keyPath("systemReserved", string(name))
	}
	c.fail(path, ReasonUnsupportedHost, "is too large: the reservations and the hard eviction threshold come to %s, and the machine has %s", &total, &capacity).
		remedy("reserve less, or use a larger machine")
}
