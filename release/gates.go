package release

import (
	"encoding/json"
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
	Gate interface{ Enabled(Name) bool }
}

func (a adapter[Name]) Enabled(name string) bool { return a.Gate.Enabled(Name(name)) }

// FeatureGates is the state of every gate in one release. It is immutable. In
// the zero value every gate is off.
type FeatureGates struct{ gateSettings }

// gateSettings has exported fields for the reason that [numbers] does. It is also the JSON form.
type gateSettings struct {
	Version    Version         `json:"version"`
	Overrides  map[string]bool `json:"overrides,omitempty"`
	ForKubelet bool            `json:"forKubelet,omitempty"`
}

// Gates returns the gates of a component of release v that was started with
// these overrides, which may include AllAlpha and AllBeta. It accepts any
// overrides; [FeatureGates.Validate] tells whether the component would.
func Gates(v Version, overrides map[string]bool) FeatureGates {
	return FeatureGates{gateSettings{Version: v, Overrides: maps.Clone(overrides)}}
}

// KubeletGates is [Gates] for a kubelet, which may be older than its control
// plane. It also has the gates of 1.32 to 1.34, which [Gates] takes from 1.35.
func KubeletGates(v Version, overrides map[string]bool) FeatureGates {
	return FeatureGates{gateSettings{Version: v, Overrides: maps.Clone(overrides), ForKubelet: true}}
}

// Version returns the release whose gates these are.
func (g FeatureGates) Version() Version { return g.gateSettings.Version }

// Overrides returns a copy of the overrides that the gates were made with.
func (g FeatureGates) Overrides() map[string]bool { return maps.Clone(g.gateSettings.Overrides) }

// ForKubelet reports whether the gates were made by [KubeletGates].
func (g FeatureGates) ForKubelet() bool { return g.gateSettings.ForKubelet }

// Equal reports whether both were made in the same way, from the same release and overrides.
func (g FeatureGates) Equal(other FeatureGates) bool {
	return g.Version() == other.Version() && g.ForKubelet() == other.ForKubelet() &&
		maps.Equal(g.gateSettings.Overrides, other.gateSettings.Overrides)
}

// MarshalJSON writes the release and the overrides.
func (g FeatureGates) MarshalJSON() ([]byte, error) { return json.Marshal(g.gateSettings) }

// UnmarshalJSON reads what MarshalJSON writes.
func (g *FeatureGates) UnmarshalJSON(data []byte) error {
	var read gateSettings
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	g.gateSettings = read
	return nil
}

// oldestIndex is the index of the oldest table that may be used.
func (g FeatureGates) oldestIndex() int {
	if g.ForKubelet() {
		return 0
	}
	return oldestKnownIndex
}

func (g FeatureGates) tableIndex() int { return max(kubeletTableIndex(g.Version()), g.oldestIndex()) }

// Names returns the names of the release's gates, sorted.
func (g FeatureGates) Names() []string { return slices.Sorted(maps.Keys(tables[g.tableIndex()].gates)) }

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
	if !g.Version().IsValid() {
		return false
	}
	index := g.tableIndex()
	gate, known := tables[index].gates[name]
	if !known {
		return g.gateSettings.Overrides[name] || graduated(index, name)
	}
	if gate.Locked {
		return gate.Default
	}
	if on, set := g.gateSettings.Overrides[name]; set {
		return on
	}
	if name != allAlpha && name != allBeta {
		if on, set := g.gateSettings.Overrides[allAlpha]; set && gate.Stage == Alpha {
			return on
		}
		if on, set := g.gateSettings.Overrides[allBeta]; set && gate.Stage == Beta {
			return on
		}
	}
	return gate.Default
}
