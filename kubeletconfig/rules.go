package kubeletconfig

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/release"
)

// Rule describes one thing that [Config.Validate] checks.
type Rule struct {
	// ID is the value of [Finding.Rule]. It will not change.
	ID string
	// Why is a sentence on why the kubelet cares.
	Why string
	// Since is the first release that the rule holds for, or zero for all of them.
	Since release.Version
}

// Rules returns all the rules, sorted by ID. More may be added.
func Rules() []Rule {
	all := make([]Rule, len(rules))
	for i, r := range rules {
		all[i] = Rule{r.id, r.why, r.since}
	}
	slices.SortFunc(all, func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// rule is a [Rule] with its check. Each has a fixture in testdata/rules.yaml that breaks it.
type rule struct {
	id, why string
	since   release.Version
	check   func(*checker)
}

var rules = slices.Concat(
	readingRules, flagRules, numberRules, servingRules, tlsRules, imageRules, cgroupRules, reservationRules, evictionRules,
	cpuRules, topologyRules, memoryRules, lifecycleRules, loggingRules, sysctlRules, hostRules, machineRules,
)

const (
	ruleRelease         = "Release"
	ruleWholeInput      = "WholeInput"
	ruleFieldTypes      = "FieldTypes"
	ruleUnknownFields   = "UnknownFields"
	ruleDuplicateFields = "DuplicateFields"
	ruleLostFields      = "LostFields"
	ruleDropIns         = "DropIns"
	ruleGates           = "FeatureGates"
	ruleCommandLine     = "CommandLine"
	ruleUnknownFlags    = "UnknownFlags"
	ruleDeprecatedFlags = "DeprecatedFlags"
	ruleFlagValues      = "FlagValues"
)

// readingRules are mostly checked while the settings are being resolved.
var readingRules = []rule{
	{id: ruleRelease, why: "Each release has its own fields, flags, gates and rules."},
	{id: ruleFieldTypes, why: "The kubelet cannot decode a file with a value of the wrong type."},
	{id: ruleUnknownFields, why: "The kubelet ignores a field that it does not know, so the setting has no effect."},
	{id: ruleDuplicateFields, why: "If a key is repeated, the kubelet uses the last value and ignores the others."},
	{id: ruleLostFields, why: "The kubelet resets these fields after it has read its files."},
	{id: ruleDropIns, why: "The kubelet reads only files that end in .conf, and only the first document of each."},
	{id: ruleGates, why: "The kubelet exits if a feature gate is unknown, is locked to the other value, or is on while a gate that it depends on is off."},
	{id: ruleCommandLine, why: "The kubelet exits on an argument that is not a flag, and on a flag without its value."},
	{id: ruleUnknownFlags, why: "The kubelet exits on a flag that it does not have, as happens after an upgrade that removes one."},
	{id: ruleDeprecatedFlags, why: "A later kubelet may drop a deprecated flag, and then exits on it."},
	{id: ruleFlagValues, why: "The kubelet exits on a flag whose value it cannot parse."},
	{id: ruleWholeInput, why: "Settings that were not read can stop the kubelet too.", check: func(c *checker) {
		if c.config.partial {
			c.warn("", ReasonNotRead, "these are only a part of the kubelet's settings, and the installer's own were not judged").
				remedy("give the /configz of a node from the same installer as the base, so that all settings are checked")
		}
		for _, flag := range c.unreadFiles() {
			c.warn(flag, ReasonNotRead, "names a file or a directory whose content was not given, so it was not checked").remedy("give that content together with the flags")
		}
	}},
}
