package kubeletconfig

import (
	"maps"
	"slices"
	"strconv"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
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
	{id: "CPUManagerPolicy", why: "The static policy gives pods exclusive CPUs, so some CPU must be reserved for the system and for all other pods (KEP-3570).", check: func(c *checker) {
		c.needsGate(cpuOptionsPath, c.CPUManagerPolicyOptions != nil, "CPUManagerPolicyOptions")
		if !c.runsResourceManagers() || !c.oneOf("cpuManagerPolicy", c.CPUManagerPolicy, "none", "static") {
			return
		}
		if c.CPUManagerPolicy == "none" {
			if len(c.CPUManagerPolicyOptions) > 0 {
				c.fail(cpuOptionsPath, ReasonConflict, "applies only to the static CPU manager policy").remedy("set cpuManagerPolicy to static, or remove it").
					given("cpuManagerPolicy")
			}
			return
		}
		if cpu, ok := c.reserved("cpu"); ok && cpu.IsZero() && c.ReservedSystemCPUs == "" {
			c.fail("cpuManagerPolicy", ReasonRequired, "is static, and no CPU is reserved for the system").
				remedy("set reservedSystemCPUs, or cpu in kubeReserved or systemReserved").
				given("kubeReserved[cpu]", "systemReserved[cpu]")
		}
	}},
	{id: "CPUManagerOptions", why: "The CPU manager refuses an option that it lacks, that is behind a gate, or that contradicts another.", check: func(c *checker) {
		if c.runsResourceManagers() && c.CPUManagerPolicy == "static" {
			c.staticCPUOptions()
		}
	}},
}

// cpuOptionStages has the release from which each option is beta, and from which it needs no gate. Zero is not yet.
var cpuOptionStages = map[string]struct{ beta, stable release.Version }{
	alignBySocket:            {},
	acrossCores:              {},
	acrossNUMA:               {beta: releases.V133},
	wholeCores:               {releases.V132, releases.V133},
	byUncoreCache:            {releases.V134, releases.V136},
	"strict-cpu-reservation": {releases.V133, releases.V135},
}

// runsResourceManagers reports whether the CPU, memory and topology managers start at all.
func (c *checker) runsResourceManagers() bool {
	return !c.host.windows || c.gates.Enabled("WindowsCPUAndMemoryAffinity")
}

func (c *checker) staticCPUOptions() {
	on := map[string]bool{}
	for name, value := range c.CPUManagerPolicyOptions {
		path := keyPath(cpuOptionsPath, name)
		if c.oneOf(path, name, slices.Sorted(maps.Keys(cpuOptionStages))...) {
			on[name] = c.boolOption(path, value)
			reached := func(v release.Version) bool { return v.IsValid() && c.nearest.AtLeast(v) }
			stages := cpuOptionStages[name]
			c.needsGate(path, !reached(stages.beta), "CPUManagerPolicyAlphaOptions")
			c.needsGate(path, reached(stages.beta) && !reached(stages.stable), "CPUManagerPolicyBetaOptions")
		}
	}
	for _, pair := range [][2]string{{acrossCores, wholeCores}, {acrossCores, acrossNUMA}, {acrossCores, byUncoreCache}, {acrossNUMA, byUncoreCache}} {
		if on[pair[0]] && on[pair[1]] {
			c.fail(keyPath(cpuOptionsPath, pair[0]), ReasonConflict, "cannot be on together with %s", pair[1]).remedy("turn off one of the two options")
		}
	}
	if on[alignBySocket] && c.TopologyManagerPolicy == "single-numa-node" {
		c.fail(keyPath(cpuOptionsPath, alignBySocket), ReasonConflict, "cannot be used with the topologyManagerPolicy single-numa-node").
			remedy("turn off the option, or choose another topologyManagerPolicy")
	}
}

func (c *checker) boolOption(path, value string) bool {
	on, err := strconv.ParseBool(value)
	if err != nil {
		c.fail(path, ReasonInvalidValue, "is %s", text.Quote(value)).remedy(`write "true" or "false"`)
	}
	return on
}
