package releases

import (
	"fmt"

	"github.com/nodefit/nodefit/release"
)

// DeclaredFeaturesGate is the gate without which no feature is declared or checked.
const DeclaredFeaturesGate = "NodeDeclaredFeatures"

// GateEnabled asks gate about name, unless gate is nil or the release leaves no
// choice. If gate panics, the answer is the release's default, with an error
// unless the release is newer than the tables and so may have dropped the name.
func GateEnabled(v release.Version, gate release.FeatureGate, name string) (on bool, err error) {
	on = release.Gates(v, nil).Enabled(name)
	described, known := release.LookupGate(v, name)
	if graduated := on && !known; gate == nil || described.Locked || graduated {
		return on, nil
	}
	defer func() {
		if cause := recover(); cause != nil && (v.IsKnown() || !known) {
			err = fmt.Errorf("the feature gates panicked on %q: %v", name, cause)
		}
	}()
	return gate.Enabled(name), nil
}

// BuiltinGateEnabled is [GateEnabled] for one of Kubernetes' own gates, which a release may
// not have yet, or any longer. gate is then not asked.
func BuiltinGateEnabled(v release.Version, gate release.FeatureGate, name string) (bool, error) {
	if _, exists := release.LookupGate(v, name); !exists {
		gate = nil
	}
	return GateEnabled(v, gate, name)
}

// DeclaredFeaturesEnabled reports whether a component of release v takes part in
// declared features at all.
func DeclaredFeaturesEnabled(v release.Version, gate release.FeatureGate) (bool, error) {
	if !v.AtLeast(FirstWithDeclaredFeatures) {
		return false, nil
	}
	return GateEnabled(v, gate, DeclaredFeaturesGate)
}

// SnapshotGates asks gate about every gate of release v, and returns the answers as
// overrides of the defaults. A component knows only some of the release's gates,
// so one on which gate panics keeps its default.
func SnapshotGates(v release.Version, gate release.FeatureGate) release.FeatureGates {
	defaults, overrides := release.Gates(v, nil), map[string]bool{}
	for _, name := range defaults.Names() {
		// The two group switches would override every gate that has its default.
		if on, _ := GateEnabled(v, gate, name); on != defaults.Enabled(name) && name != "AllAlpha" && name != "AllBeta" {
			overrides[name] = on
		}
	}
	return release.Gates(v, overrides)
}
