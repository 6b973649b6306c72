package kubeletconfig

import (
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/text"
)

const enforcePath = "enforceNodeAllocatable"

// cgroupRules cover the cgroup hierarchy and what is enforced in it.
var cgroupRules = []rule{
	{id: "SystemCgroups", why: "With systemCgroups set, the kubelet moves the system's processes out of the root cgroup, so it needs a cgroup below the root.", check: func(c *checker) {
		if c.SystemCgroups != "" && c.CgroupRoot == "" {
			c.fail("systemCgroups", ReasonRequired, "needs cgroupRoot").remedy("set cgroupRoot too, for example to /").
				given("cgroupRoot")
		}
		if c.SystemCgroups == "/" {
			c.fail("systemCgroups", ReasonInvalidValue, "is the root cgroup").remedy("name a cgroup below the root, such as /system.slice")
		}
	}},
	{id: "CgroupDriver", why: "The kubelet and the runtime must lay cgroups out in the same way.", check: func(c *checker) {
		if c.CgroupDriver != "systemd" && c.CgroupDriver != "cgroupfs" {
			c.warn("cgroupDriver", ReasonInvalidValue, "is %s, which the kubelet treats as cgroupfs unless the container runtime reports its own driver", text.Quote(c.CgroupDriver)).
				remedy("write systemd or cgroupfs")
		}
	}},
	{id: "CPUQuotaPeriod", why: "The kernel takes a CFS period only from one millisecond to one second.", check: func(c *checker) {
		period := c.CPUCFSQuotaPeriod.Duration
		c.needsGate("cpuCFSQuotaPeriod", period != 100*time.Millisecond, "CustomCPUCFSQuotaPeriod")
		between(c, "cpuCFSQuotaPeriod", period, time.Millisecond, time.Second)
	}},
	{id: "EnforcedKeys", why: "Allocatable is enforced through the cgroups of the QoS classes.", check: func(c *checker) {
		keys := c.EnforceNodeAllocatable
		unique(c, enforcePath, keys)
		for i, key := range keys {
			c.oneOf(indexPath(enforcePath, i), key,
				"pods", "system-reserved", "system-reserved-compressible", "kube-reserved", "kube-reserved-compressible", "none")
		}
		if slices.Contains(keys, "none") && len(keys) > 1 {
			c.fail(enforcePath, ReasonConflict, "lists \"none\" together with other values").remedy("list either \"none\" alone, or only the other values")
		}
		if !*c.CgroupsPerQOS && slices.ContainsFunc(keys, func(key string) bool { return key != "none" }) {
			c.fail(enforcePath, ReasonConflict, "needs cgroupsPerQOS").remedy("set cgroupsPerQOS to true, or enforceNodeAllocatable to [none]").
				given("cgroupsPerQOS")
		}
	}},
	{id: "EnforcedReservations", why: "To enforce a reservation the kubelet writes its amounts as limits of a cgroup.", check: func(c *checker) {
		c.enforcedReservation("system-reserved", "systemReserved", c.SystemReserved, c.SystemReservedCgroup)
		c.enforcedReservation("kube-reserved", "kubeReserved", c.KubeReserved, c.KubeReservedCgroup)
	}},
}

func (c *checker) enforcedReservation(key, amountsPath string, amounts map[string]string, cgroup string) {
	cgroupPath := amountsPath + "Cgroup"
	whole := slices.Contains(c.EnforceNodeAllocatable, key)
	compressible := slices.Contains(c.EnforceNodeAllocatable, key+"-compressible")
	if whole && compressible {
		c.fail(enforcePath, ReasonConflict, "lists both %[1]s and %[1]s-compressible", key).remedy("remove one of the two")
	}
	if (whole || compressible) && cgroup == "" {
		c.fail(cgroupPath, ReasonRequired, "is empty, but %s lists %s", enforcePath, key).remedy("name the cgroup to enforce it on")
	}
	if (whole || compressible) && len(amounts) == 0 {
		c.fail(amountsPath, ReasonRequired, "is empty, but %s lists %s", enforcePath, key).remedy("give the amounts to enforce, or remove that key")
	}
	if cgroup != "" && c.ReservedSystemCPUs != "" {
		c.fail(cgroupPath, ReasonConflict, "cannot be set together with reservedSystemCPUs").remedy("remove one of the two settings")
	}
}
