package kubeletconfig

import "math"

// hostRules depend on the operating system and the cgroup version.
var hostRules = []rule{
	{check: func(c *checker) {
		if c.host.cgroupV1 && *c.FailCgroupV1 {
			c.fail("failCgroupV1", ReasonUnsupportedHost, "is true, and the host has cgroup v1; move it to cgroup v2, or set this to false")
		}
		if c.host.cgroupV1 && c.SingleProcessOOMKill != nil && !*c.SingleProcessOOMKill {
			c.fail("singleProcessOOMKill", ReasonUnsupportedHost, "cannot be false with cgroup v1; remove it")
		}
		swap := c.MemorySwap.SwapBehavior
		if (c.host.cgroupV1 || c.host.windows) && (swap == "LimitedSwap" || swap == "WorkloadControlledSwap") {
			c.fail(swapPath, ReasonUnsupportedHost, "%s needs cgroup v2; use NoSwap on this host", swap)
		}
	}},
	{check: func(c *checker) {
		const block = 1 << 16
		if c.UserNamespaces == nil || c.UserNamespaces.IDsPerPod == nil {
			return
		}
		if ids := *c.UserNamespaces.IDsPerPod; ids < block || ids%block != 0 || ids > math.MaxUint32 {
			c.fail("userNamespaces.idsPerPod", ReasonOutOfRange, "is %d; use a positive multiple of %d below 2^32", ids, block)
		}
	}},
	{check: func(c *checker) {
		linuxOnly := func(path string, used bool) {
			if used && c.host.windows {
				c.fail(path, ReasonUnsupportedHost, "is for Linux alone; remove it")
			}
		}
		linuxOnly("singleProcessOOMKill", c.SingleProcessOOMKill != nil)
		linuxOnly("userNamespaces", c.UserNamespaces != nil)
		linuxOnly("defaultPodSysctls", len(c.DefaultPodSysctls) > 0)
	}},
}
