// Package gates reads a caller's feature gates without tripping over a name
// that they do not know.
package gates

import (
	"fmt"

	"github.com/nodefit/nodefit/release"
)

// Framework is the gate without which no feature is declared or checked.
const Framework = "NodeDeclaredFeatures"

// FirstRelease is the release that introduced declared features.
func FirstRelease() release.Version { return firstRelease }

var firstRelease = release.MustParse("1.35")

// Enabled asks gate about name, unless gate is nil or the release leaves no
// choice. If gate panics, the answer is the release's default, with an error
// unless the release is newer than the tables and so may have dropped the name.
func Enabled(v release.Version, gate release.FeatureGate, name string) (on bool, err error) {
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

// Builtin is [Enabled] for one of Kubernetes' own gates, which a release may
// not have yet, or any longer. gate is then not asked.
func Builtin(v release.Version, gate release.FeatureGate, name string) (bool, error) {
	if _, exists := release.LookupGate(v, name); !exists {
		gate = nil
	}
	return Enabled(v, gate, name)
}

// FrameworkEnabled reports whether a component of release v takes part in
// declared features at all.
func FrameworkEnabled(v release.Version, gate release.FeatureGate) (bool, error) {
	if !v.AtLeast(firstRelease) {
		return false, nil
	}
	return Enabled(v, gate, Framework)
}

// Snapshot asks gate about every gate of release v, and returns the answers as
// overrides of the defaults. A component knows only some of the release's gates,
// so one on which gate panics keeps its default.
func Snapshot(v release.Version, gate release.FeatureGate) release.FeatureGates {
	defaults, overrides := release.Gates(v, nil), map[string]bool{}
	for _, name := range defaults.Names() {
		// The two group switches would override every gate that has its default.
		if on, _ := Enabled(v, gate, name); on != defaults.Enabled(name) && name != "AllAlpha" && name != "AllBeta" {
			overrides[name] = on
		}
	}
	return release.Gates(v, overrides)
}
