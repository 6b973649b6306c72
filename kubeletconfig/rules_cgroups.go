package kubeletconfig

import (
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/text"
)

const enforcePath = "enforceNodeAllocatable"

// cgroupRules cover the cgroup hierarchy and what is enforced in it.
var cgroupRules = []rule{
	{check: func(c *checker) {
		if c.SystemCgroups != "" && c.CgroupRoot == "" {
			c.fail("systemCgroups", ReasonRequired, "needs cgroupRoot; set that too, for example to /")
		}
		if c.CgroupDriver != "systemd" && c.CgroupDriver != "cgroupfs" {
			c.warn("cgroupDriver", ReasonInvalidValue,
				"%s is taken for cgroupfs, unless the runtime names a driver; write systemd or cgroupfs", text.Quote(c.CgroupDriver))
		}
	}},
	{check: func(c *checker) {
		period := c.CPUCFSQuotaPeriod.Duration
		c.needsGate("cpuCFSQuotaPeriod", period != 100*time.Millisecond, "CustomCPUCFSQuotaPeriod")
		between(c, "cpuCFSQuotaPeriod", period, time.Millisecond, time.Second)
	}},
	{check: func(c *checker) {
		keys := c.EnforceNodeAllocatable
		unique(c, enforcePath, keys)
		for i, key := range keys {
			c.oneOf(indexPath(enforcePath, i), key,
				"pods", "system-reserved", "system-reserved-compressible", "kube-reserved", "kube-reserved-compressible", "none")
		}
		if slices.Contains(keys, "none") && len(keys) > 1 {
			c.fail(enforcePath, ReasonConflict, "has none beside other keys; keep either")
		}
		if !*c.CgroupsPerQOS && slices.ContainsFunc(keys, func(key string) bool { return key != "none" }) {
			c.fail(enforcePath, ReasonConflict, "needs cgroupsPerQOS; set that to true, or this to [none]")
		}
		c.enforcedReservation("system-reserved", "systemReservedCgroup", c.SystemReservedCgroup)
		c.enforcedReservation("kube-reserved", "kubeReservedCgroup", c.KubeReservedCgroup)
	}},
}

func (c *checker) enforcedReservation(key, cgroupPath, cgroup string) {
	whole := slices.Contains(c.EnforceNodeAllocatable, key)
	compressible := slices.Contains(c.EnforceNodeAllocatable, key+"-compressible")
	if whole && compressible {
		c.fail(enforcePath, ReasonConflict, "has both %[1]s and %[1]s-compressible; keep one", key)
	}
	if (whole || compressible) && cgroup == "" {
		c.fail(cgroupPath, ReasonRequired, "is empty, yet %s lists %s; name the cgroup to enforce it on", enforcePath, key)
	}
	if cgroup != "" && c.ReservedSystemCPUs != "" {
		c.fail(cgroupPath, ReasonConflict, "cannot be set together with reservedSystemCPUs; remove one")
	}
}
