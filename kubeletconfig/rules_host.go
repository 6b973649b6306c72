package kubeletconfig

import (
	"github.com/nodefit/nodefit/internal/releases"
)

// hostRules depend on the operating system and the cgroup version.
var hostRules = []rule{
	{id: "CgroupVersion", why: "Support for cgroup v1 is being removed (KEP-5573), and it has neither swap limits nor the group OOM kill.", check: func(c *checker) {
		if c.host.cgroupV1 && *c.FailCgroupV1 {
			c.fail("failCgroupV1", ReasonUnsupportedHost, "is true, and the host has cgroup v1").
				remedy("move the host to cgroup v2, or set failCgroupV1 to false")
		}
		if c.host.cgroupV1 && c.SingleProcessOOMKill != nil && !*c.SingleProcessOOMKill {
			c.fail("singleProcessOOMKill", ReasonUnsupportedHost, "cannot be false with cgroup v1").remedy("remove it")
		}
		swap := c.MemorySwap.SwapBehavior
		if (c.host.cgroupV1 || c.host.windows) && (swap == "LimitedSwap" || swap == "WorkloadControlledSwap") {
			c.fail(swapPath, ReasonUnsupportedHost, "is %s, which needs cgroup v2", swap).remedy("use NoSwap on this host")
		}
	}},
	{id: "UserNamespaceIDs", why: "For user namespaces, the kubelet sets aside a block of the host's user IDs for each pod that it may run (KEP-127).", check: (*checker).userIDs},
	{id: "LinuxOnly", why: "A Windows kubelet refuses settings for what only Linux has.", check: func(c *checker) {
		linuxOnly := func(path string, used bool) {
			if used && c.host.windows {
				c.fail(path, ReasonUnsupportedHost, "is supported only on Linux").remedy("remove it")
			}
		}
		linuxOnly("singleProcessOOMKill", c.SingleProcessOOMKill != nil)
		linuxOnly("userNamespaces", c.UserNamespaces != nil)
		linuxOnly("defaultPodSysctls", len(c.DefaultPodSysctls) > 0)
	}},
}

// userIDs takes the host to give the kubelet no range of its own in /etc/subuid, as is usual.
func (c *checker) userIDs() {
	const path, block, allIDs = "userNamespaces.idsPerPod", 1 << 16, 1 << 32
	ids := int64(block)
	if c.UserNamespaces != nil && c.UserNamespaces.IDsPerPod != nil {
		ids = *c.UserNamespaces.IDsPerPod
	}
	if ids < block || ids%block != 0 || ids >= allIDs {
		c.fail(path, ReasonOutOfRange, "is %d", ids).remedy("use a positive multiple of %d below 2^32", block)
		return
	}
	if c.host.windows || c.nearest.AtLeast(releases.V135) && !c.gates.Enabled("UserNamespacesSupport") {
		return
	}
	// The host keeps the first IDs, and from 1.35 the last ones too.
	first, available := int64(block), int64(allIDs-block)
	if c.nearest.AtLeast(releases.V135) {
		first, available = ids, allIDs-2*ids
	}
	switch {
	case first%ids != 0:
		c.fail(path, ReasonInvalidValue, "is %d, which the kubelet's own range of IDs does not allow before 1.35", ids).remedy("use %d", block)
	case available%ids != 0:
		c.fail(path, ReasonInvalidValue, "is %d, which does not divide the kubelet's range of IDs", ids).remedy("use a power of two, such as 131072")
	case int64(c.MaxPods) > available/ids:
		blamed := "maxPods"
		if ids != block {
			blamed = path
		}
		c.fail(blamed, ReasonConflict, "leaves too few user IDs: there are enough for %d pods, and maxPods is %d", available/ids, c.MaxPods).
			remedy("lower maxPods or %s", path).given("maxPods")
	}
}
