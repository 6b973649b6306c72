package conformance

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/component-base/featuregate"

	"github.com/nodefit/nodefit/release"
)

var (
	allGates     = sync.OnceValue(func() map[featuregate.Feature]featuregate.FeatureSpec { return defaultGates.GetAll() })
	dependencies = sync.OnceValue(func() map[featuregate.Feature][]featuregate.Feature { return defaultGates.Dependencies() })
	gateNames    = sync.OnceValue(func() (names []string) {
		for _, name := range slices.Sorted(maps.Keys(allGates())) {
			names = append(names, string(name))
		}
		return names
	})
)

// settleDependencies turns on what the gates set to true need, and turns off
// what needs those set to false, so that most random settings are accepted.
func settleDependencies(overrides map[string]bool) {
	for changed := true; changed; {
		changed = false
		for _, name := range gateNames() {
			for _, dependency := range dependencies()[featuregate.Feature(name)] {
				on, set := overrides[name]
				needOn, needSet := overrides[string(dependency)]
				if on && !needSet && !defaultGates.Enabled(dependency) {
					overrides[string(dependency)], changed = true, true
				} else if !set && needSet && !needOn {
					overrides[name], changed = false, true
				}
			}
		}
	}
}

func TestGatesAgree(t *testing.T) {
	defer resetGates()
	var settings []map[string]bool
	for _, name := range gateNames() {
		settings = append(settings, map[string]bool{name: true}, map[string]bool{name: false})
	}
	d := newDice(1)
	for range 3000 {
		overrides := d.overrides("AllAlpha", "AllBeta")
		for range d.IntN(4) {
			overrides[pick(d, gateNames()...)] = d.oneIn(2)
		}
		if d.oneIn(10) {
			overrides[pick(d, release.GateNames(pick(d, release.Known()...))...)] = true
		}
		if d.oneIn(2) {
			settleDependencies(overrides)
		}
		settings = append(settings, overrides)
	}

	accepted := 0
	for _, overrides := range settings {
		ours := release.Gates(target, overrides)
		theirs, refusal := useGates(overrides)
		require.Equal(t, refusal == nil, ours.Validate() == nil, "%v\ntheirs: %v\nours: %v", overrides, refusal, ours.Validate())
		if refusal != nil {
			continue
		}
		accepted++
		adapted := release.Adapt(theirs)
		for _, name := range gateNames() {
			if adapted.Enabled(name) != ours.Enabled(name) {
				t.Fatalf("%s with %v: ours is %t", name, overrides, ours.Enabled(name))
			}
		}
	}
	t.Logf("%d settings, %d accepted", len(settings), accepted)
	require.Greater(t, accepted, len(settings)/4)
	require.Less(t, accepted, len(settings)*9/10)
}
