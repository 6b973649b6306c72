package kubeletconfig

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/quantity"
)

const (
	swapPath        = "memorySwap.swapBehavior"
	reservationPath = "memoryReservationPolicy"
)

// memoryRules cover swap, memory QoS and the memory manager.
var memoryRules = []rule{
	{until: v137, check: swapAmong("NoSwap", "LimitedSwap")},
	{since: v138, check: swapAmong("NoSwap", "LimitedSwap", "WorkloadControlledSwap")},
	{since: v138, check: func(c *checker) {
		c.needsGate(swapPath, c.MemorySwap.SwapBehavior == "WorkloadControlledSwap", "WorkloadControlledSwap")
	}},
	{check: func(c *checker) {
		if factor := c.MemoryThrottlingFactor; factor != nil && (*factor <= 0 || *factor > 1) {
			c.fail("memoryThrottlingFactor", ReasonOutOfRange, "is %v; use a value above 0 and up to 1", *factor)
		}
	}},
	{since: v137, check: func(c *checker) {
		// 0.9 was the default until 1.36, so files written by tools still have it.
		c.needsGate("memoryThrottlingFactor", c.MemoryThrottlingFactor != nil && *c.MemoryThrottlingFactor != 0.9, "MemoryQoS")
	}},
	{since: v136, check: func(c *checker) {
		c.needsGate(reservationPath, c.MemoryReservationPolicy == "TieredReservation", "MemoryQoS")
	}},
	{since: v136, until: v137, check: func(c *checker) {
		c.oneOf(reservationPath, c.MemoryReservationPolicy, "None", "TieredReservation")
	}},
	{since: v138, check: func(c *checker) {
		policy := c.MemoryReservationPolicy
		c.oneOf(reservationPath, policy, "None", "TieredReservation", "Soft", "Hard")
		c.needsGate(reservationPath, policy == "Soft" || policy == "Hard", "NodeMemoryReservationPolicy")
	}},
	{check: (*checker).reservedMemory},
	{check: func(c *checker) {
		managed := "Static"
		if c.host.windows {
			managed = "BestEffort"
		}
		if c.runsResourceManagers() && c.oneOf("memoryManagerPolicy", c.MemoryManagerPolicy, "None", managed) && c.MemoryManagerPolicy == managed {
			c.reservedMemoryAddsUp()
		}
	}},
}

func swapAmong(behaviors ...string) func(*checker) {
	return func(c *checker) {
		if c.MemorySwap.SwapBehavior != "" {
			c.oneOf(swapPath, c.MemorySwap.SwapBehavior, behaviors...)
		}
	}
}

func isMemoryOrHugePages(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func limitPath(i int, name corev1.ResourceName) string {
	return keyPath(indexPath("reservedMemory", i)+".limits", string(name))
}

func (c *checker) reservedMemory() {
	type slot struct {
		node int32
		name corev1.ResourceName
	}
	taken := map[slot]bool{}
	for i, reservation := range c.ReservedMemory {
		for name, amount := range reservation.Limits {
			path, here := limitPath(i, name), slot{reservation.NumaNode, name}
			switch {
			case !isMemoryOrHugePages(name):
				c.fail(path, ReasonInvalidValue, "cannot be reserved here; use memory, or a name like hugepages-1Gi")
			case amount.IsZero():
				c.fail(path, ReasonOutOfRange, "is zero; reserve more, or remove it")
			case taken[here]:
				c.fail(path, ReasonConflict, "is given twice for NUMA node %d; keep one", reservation.NumaNode)
			}
			taken[here] = true
		}
	}
}

// reservedMemoryAddsUp checks that the NUMA nodes together reserve exactly what the node does.
func (c *checker) reservedMemoryAddsUp() {
	totals := corev1.ResourceList{corev1.ResourceMemory: {}}
	for _, amounts := range []map[string]string{c.KubeReserved, c.SystemReserved} {
		for name := range amounts {
			totals[corev1.ResourceName(name)] = resource.Quantity{}
		}
	}
	for i, reservation := range c.ReservedMemory {
		atLeast(c, indexPath("reservedMemory", i)+".numaNode", reservation.NumaNode, 0)
		for name, amount := range reservation.Limits {
			if _, whole := amount.AsInt64(); !whole {
				c.fail(limitPath(i, name), ReasonInvalidValue, "cannot be read as a count of bytes; write it without a fraction, as in 1536Mi")
			}
			total := totals[name]
			total.Add(amount)
			totals[name] = total
		}
	}
	if total := totals[corev1.ResourceMemory]; total.IsZero() {
		c.fail("reservedMemory", ReasonRequired, "reserves no memory, which the memory manager's policy needs; add some for a NUMA node")
		return
	}
	for name, total := range totals {
		if want, decidable := c.nodeReservation(name); decidable && isMemoryOrHugePages(name) && !total.Equal(want) {
			c.fail("reservedMemory", ReasonConflict, "has %s of %s in all; make that %s, the sum of kubeReserved, systemReserved and the hard eviction threshold",
				&total, label(string(name)), &want)
		}
	}
}

func (c *checker) nodeReservation(name corev1.ResourceName) (total resource.Quantity, decidable bool) {
	total, decidable = c.reserved(string(name))
	if level, set := c.EvictionHard["memory.available"]; set && name == corev1.ResourceMemory && !turnsSignalOff(level) {
		// A percentage depends on the machine, and fails to parse here.
		threshold, err := quantity.Parse(level)
		total.Add(threshold)
		decidable = decidable && err == nil
	}
	return total, decidable
}
