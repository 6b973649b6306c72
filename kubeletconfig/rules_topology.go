package kubeletconfig

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
)

const topologyOptionsPath = "topologyManagerPolicyOptions"

// topologyRules cover the topology manager.
var topologyRules = []rule{
	{id: "TopologyManager", why: "The topology manager knows only some policies and scopes (KEP-693).", check: func(c *checker) {
		c.oneOf("topologyManagerPolicy", c.TopologyManagerPolicy, "none", "best-effort", "restricted", "single-numa-node")
		c.oneOf("topologyManagerScope", c.TopologyManagerScope, "container", "pod")
		c.needsGate(topologyOptionsPath, c.TopologyManagerPolicyOptions != nil, "TopologyManagerPolicyOptions")
	}},
	{id: "TopologyManagerOptions", why: "The topology manager refuses an option that it lacks, or cannot parse.", check: (*checker).topologyOptions},
}

func (c *checker) topologyOptions() {
	names := []string{"prefer-closest-numa-nodes", "max-allowable-numa-nodes"}
	if c.nearest.AtLeast(releases.V138) {
		names = append(names, "numa-allocation-strategy", "numa-score-weights")
	}
	for name, value := range c.TopologyManagerPolicyOptions {
		path := keyPath(topologyOptionsPath, name)
		if c.TopologyManagerPolicy == "none" {
			c.warn(topologyOptionsPath, ReasonIgnored, "has no effect while topologyManagerPolicy is none").remedy("choose a policy, or remove it")
		} else if c.runsResourceManagers() && c.oneOf(path, name, names...) {
			c.topologyOption(path, name, value)
		}
	}
}

func (c *checker) topologyOption(path, name, value string) {
	c.needsGate(path, strings.HasPrefix(name, "numa-"), "TopologyManagerPolicyAlphaOptions")
	switch name {
	case "prefer-closest-numa-nodes":
		c.boolOption(path, value)
	case "max-allowable-numa-nodes":
		c.needsGate(path, !c.nearest.AtLeast(releases.V135), "TopologyManagerPolicyBetaOptions")
		if nodes, err := strconv.Atoi(value); err != nil || nodes < 8 {
			c.fail(path, ReasonInvalidValue, "is %s", text.Quote(value)).remedy(`write a whole number from "8" up`)
		}
	case "numa-allocation-strategy":
		c.oneOf(path, value, "none", "most-allocated", "least-allocated")
	default:
		c.scoreWeights(path, value)
	}
}

func (c *checker) scoreWeights(path, list string) {
	weighted := map[string]bool{}
	for entry := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		name, written, _ := strings.Cut(entry, "=")
		name = strings.TrimSpace(name)
		weight, err := strconv.Atoi(strings.TrimSpace(written))
		if err != nil || weight < 0 || weight > 100 || weighted[name] || !isScorable(name) {
			c.fail(path, ReasonInvalidValue, "has %s", text.Quote(entry)).
				remedy("write resource=weight once for each of cpu, memory, hugepages " +
					"or an extended resource, with a weight from 0 to 100")
		}
		weighted[name] = true
	}
}

func isScorable(name string) bool {
	if isMemoryOrHugePages(corev1.ResourceName(name)) || name == "cpu" {
		return true
	}
	// An extended resource has a domain of its own, and must also make a quota's name.
	const quotaPrefix = corev1.DefaultResourceRequestsPrefix
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix) &&
		!strings.HasPrefix(name, quotaPrefix) && len(validation.IsQualifiedName(quotaPrefix+name)) == 0
}
