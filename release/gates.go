package release

import (
	"maps"
	"slices"
)

const (
	allAlpha = "AllAlpha"
	allBeta  = "AllBeta"
)

// FeatureGate tells whether a feature gate is on.
//
// An implementation may panic on a name that it does not know. nodefit asks it
// only about gates that can be switched in the release at hand, and about
// those that the caller's own descriptors name.
type FeatureGate interface {
	Enabled(name string) bool
}

// Adapt turns a gate whose names have their own string type, such as
// k8s.io/component-base's, into a [FeatureGate]. A nil gate stays nil.
func Adapt[Name ~string](gate interface{ Enabled(Name) bool }) FeatureGate {
	if gate == nil {
		return nil
	}
	return adapter[Name]{gate}
}

type adapter[Name ~string] struct {
	gate interface{ Enabled(Name) bool }
}

func (a adapter[Name]) Enabled(name string) bool { return a.gate.Enabled(Name(name)) }

// FeatureGates is the state of every gate in one release. It is immutable. In
// the zero value every gate is off.
type FeatureGates struct {
	version   Version
	overrides map[string]bool
	// oldestIndex is the oldest table that may answer.
	oldestIndex int
}

// Gates returns the gates of a component of release v that was started with
// these overrides, which may include AllAlpha and AllBeta. It accepts any
// overrides; [FeatureGates.Validate] tells whether the component would.
func Gates(v Version, overrides map[string]bool) FeatureGates {
	return FeatureGates{version: v, overrides: maps.Clone(overrides), oldestIndex: oldestKnownIndex}
}

// KubeletGates is [Gates] for a kubelet, which may be older than its control
// plane. It also has the gates of 1.32 to 1.34, which [Gates] takes from 1.35.
func KubeletGates(v Version, overrides map[string]bool) FeatureGates {
	return FeatureGates{version: v, overrides: maps.Clone(overrides)}
}

func (g FeatureGates) tableIndex() int { return max(kubeletTableIndex(g.version), g.oldestIndex) }

// Lookup describes a gate as the release has it, whatever the overrides say.
func (g FeatureGates) Lookup(name string) (Gate, bool) {
	gate, ok := tables[g.tableIndex()].gates[name]
	gate.Dependencies = slices.Clone(gate.Dependencies)
	return gate, ok
}

// Enabled reports whether a gate is on. A locked gate has its default whatever
// the overrides say, and a gate that was removed after graduating is on. Any
// other name that the release lacks is on only if the overrides turn it on, so
// a caller's own gates can be given there.
func (g FeatureGates) Enabled(name string) bool {
	if !g.version.IsValid() {
		return false
	}
	index := g.tableIndex()
	gate, known := tables[index].gates[name]
	if !known {
		return g.overrides[name] || graduated(index, name)
	}
	if gate.Locked {
		return gate.Default
	}
	if on, set := g.overrides[name]; set {
		return on
	}
	if name != allAlpha && name != allBeta {
		if on, set := g.overrides[allAlpha]; set && gate.Stage == Alpha {
			return on
		}
		if on, set := g.overrides[allBeta]; set && gate.Stage == Beta {
			return on
		}
	}
	return gate.Default
}
