package kubeletconfig

import (
	"strconv"

	"github.com/nodefit/nodefit/internal/text"
)

const (
	cpuOptionsPath = "cpuManagerPolicyOptions"

	alignBySocket = "align-by-socket"
	acrossCores   = "distribute-cpus-across-cores"
	acrossNUMA    = "distribute-cpus-across-numa"
	wholeCores    = "full-pcpus-only"
	byUncoreCache = "prefer-align-cpus-by-uncorecache"
)

// cpuRules cover the CPU manager.
var cpuRules = []rule{
	{check: func(c *checker) {
		if !c.runsResourceManagers() || !c.oneOf("cpuManagerPolicy", c.CPUManagerPolicy, "none", "static") {
			return
		}
		if c.CPUManagerPolicy == "none" {
			if len(c.CPUManagerPolicyOptions) > 0 {
				c.fail(cpuOptionsPath, ReasonConflict, "is only for the static policy; set cpuManagerPolicy to static, or remove it")
			}
			return
		}
		if cpu, ok := c.reserved("cpu"); ok && cpu.IsZero() && c.ReservedSystemCPUs == "" {
			c.fail("cpuManagerPolicy", ReasonRequired, "static needs reserved CPU; set reservedSystemCPUs, or cpu in kubeReserved or systemReserved")
		}
		c.staticCPUOptions()
	}},
}

// runsResourceManagers reports whether the CPU, memory and topology managers start at all.
func (c *checker) runsResourceManagers() bool {
	return !c.host.windows || c.gates.Enabled("WindowsCPUAndMemoryAffinity")
}

func (c *checker) staticCPUOptions() {
	on := map[string]bool{}
	for name, value := range c.CPUManagerPolicyOptions {
		path := keyPath(cpuOptionsPath, name)
		if c.oneOf(path, name, alignBySocket, acrossCores, acrossNUMA, wholeCores, byUncoreCache, "strict-cpu-reservation") {
			on[name] = c.boolOption(path, value)
			c.needsGate(path, name == alignBySocket || name == acrossCores, "CPUManagerPolicyAlphaOptions")
			c.needsGate(path, name == acrossNUMA || name == byUncoreCache && !c.version.AtLeast(v136), "CPUManagerPolicyBetaOptions")
		}
	}
	for _, pair := range [][2]string{{acrossCores, wholeCores}, {acrossCores, acrossNUMA}, {acrossCores, byUncoreCache}, {acrossNUMA, byUncoreCache}} {
		if on[pair[0]] && on[pair[1]] {
			c.fail(keyPath(cpuOptionsPath, pair[0]), ReasonConflict, "excludes %s; turn one off", pair[1])
		}
	}
	if on[alignBySocket] && c.TopologyManagerPolicy == "single-numa-node" {
		c.fail(keyPath(cpuOptionsPath, alignBySocket), ReasonConflict, "excludes the topologyManagerPolicy single-numa-node; change one")
	}
}

func (c *checker) boolOption(path, value string) bool {
	on, err := strconv.ParseBool(value)
	if err != nil {
		c.fail(path, ReasonInvalidValue, `is %s; write "true" or "false"`, text.Quote(value))
	}
	return on
}
