package kubeletconfig

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/releases"
)

const (
	swapPath        = "memorySwap.swapBehavior"
	reservationPath = "memoryReservationPolicy"
)

// memoryRules cover swap, memory QoS and the memory manager.
var memoryRules = []rule{
	{id: "Swap", why: "The kubelet knows only some values of swapBehavior (KEP-2400).", check: func(c *checker) {
		behavior, behaviors := c.MemorySwap.SwapBehavior, []string{"NoSwap", "LimitedSwap"}
		if c.nearest.AtLeast(releases.V138) {
			behaviors = append(behaviors, "WorkloadControlledSwap")
		}
		c.needsGate(swapPath, behavior != "", "NodeSwap")
		if behavior != "" && c.oneOf(swapPath, behavior, behaviors...) {
			c.needsGate(swapPath, behavior == "WorkloadControlledSwap", "WorkloadControlledSwap")
		}
	}},
	{id: "MemoryThrottling", why: "Memory QoS throttles a container at this fraction of its memory limit, so it must be above 0 and at most 1 (KEP-2570).", check: func(c *checker) {
		if factor := c.MemoryThrottlingFactor; factor != nil && (*factor <= 0 || *factor > 1) {
			c.fail("memoryThrottlingFactor", ReasonOutOfRange, "is %v", *factor).remedy("use a value above 0 and up to 1")
		}
		// 0.9 was the default until 1.36, so files written by tools still have it.
		isChosen := c.MemoryThrottlingFactor != nil && *c.MemoryThrottlingFactor != 0.9
		c.needsGate("memoryThrottlingFactor", isChosen && c.nearest.AtLeast(releases.V137), "MemoryQoS")
	}},
	{id: "MemoryReservationPolicy", why: "The policy decides which of the kernel's protections a pod's memory request gets.", since: releases.V136, check: func(c *checker) {
		policy, policies := c.MemoryReservationPolicy, []string{"None", "TieredReservation"}
		if c.nearest.AtLeast(releases.V138) {
			policies = append(policies, "Soft", "Hard")
		}
		if c.oneOf(reservationPath, policy, policies...) {
			c.needsGate(reservationPath, policy == "TieredReservation", "MemoryQoS")
			c.needsGate(reservationPath, policy == "Soft" || policy == "Hard", "NodeMemoryReservationPolicy")
		}
	}},
	{id: "ReservedMemory", why: "Each NUMA node can reserve memory, and each size of huge page, once.", check: (*checker).reservedMemory},
	{id: "MemoryManager", why: "The memory manager needs reservedMemory to add up to all the memory that the node reserves (KEP-1769).", check: func(c *checker) {
		if c.runsResourceManagers() && c.oneOf("memoryManagerPolicy", c.MemoryManagerPolicy, "None", c.managedMemoryPolicy()) && c.managesMemory() {
			c.reservedMemoryAddsUp()
		}
	}},
}

func (c *checker) managedMemoryPolicy() string {
	if c.host.windows {
		return "BestEffort"
	}
	return "Static"
}

func (c *checker) managesMemory() bool {
	return c.MemoryManagerPolicy == c.managedMemoryPolicy() && c.runsResourceManagers()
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
				c.fail(path, ReasonInvalidValue, "cannot be reserved here").remedy("use memory, or a name like hugepages-1Gi")
			case amount.IsZero():
				c.fail(path, ReasonOutOfRange, "is zero").remedy("reserve more, or remove it")
			case taken[here]:
				c.fail(path, ReasonConflict, "is given twice for NUMA node %d", reservation.NumaNode).remedy("keep one amount for each NUMA node")
			}
			taken[here] = true
		}
	}
}

// reservedMemoryAddsUp checks that the NUMA nodes together reserve exactly what the node does.
func (c *checker) reservedMemoryAddsUp() {
	kept := c.reservations()
	names := map[corev1.ResourceName]bool{corev1.ResourceMemory: true}
	for name := range kept.fixed {
		names[name] = isMemoryOrHugePages(name)
	}
	for i, reservation := range c.ReservedMemory {
		atLeast(c, indexPath("reservedMemory", i)+".numaNode", reservation.NumaNode, 0)
		for name, amount := range reservation.Limits {
			names[name] = isMemoryOrHugePages(name)
			if _, whole := amount.AsInt64(); !whole {
				c.fail(limitPath(i, name), ReasonInvalidValue, "cannot be read as a count of bytes").remedy("write it without a fraction, as in 1536Mi")
			}
		}
	}
	totals := c.numaTotals()
	if totals.Memory().IsZero() {
		c.fail("reservedMemory", ReasonRequired, "reserves no memory, which the memory manager's policy needs").remedy("add some for a NUMA node")
		return
	}
	for name, isMemory := range names {
		// A percentage depends on the machine, and is checked with that.
		if _, isShare := kept.shares[name]; isMemory && !isShare {
			c.numaTotalIs(name, totals[name], kept.fixed[name])
		}
	}
}

func (c *checker) numaTotals() corev1.ResourceList {
	totals := corev1.ResourceList{}
	for _, reservation := range c.ReservedMemory {
		for name, amount := range reservation.Limits {
			total := totals[name]
			total.Add(amount)
			totals[name] = total
		}
	}
	return totals
}

func (c *checker) numaTotalIs(name corev1.ResourceName, total, want resource.Quantity) {
	if !total.Equal(want) {
		c.fail("reservedMemory", ReasonConflict, "reserves a total of %s of %s", &total, label(string(name))).
			remedy("make the total %s, the sum of kubeReserved, systemReserved and the hard eviction threshold", &want).
			given(keyPath("kubeReserved", string(name)), keyPath("systemReserved", string(name)), "evictionHard[memory.available]")
	}
}
