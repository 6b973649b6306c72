package release

import (
	"maps"
	"slices"
)

// Stage is how mature a feature gate is in one release.
type Stage string

// The stages of a feature gate.
const (
	Alpha      Stage = "Alpha"
	Beta       Stage = "Beta"
	GA         Stage = "GA"
	Deprecated Stage = "Deprecated"
)

// Gate describes a feature gate in one release.
type Gate struct {
	Stage Stage
	// Default is the value that a component runs with when nothing sets the gate.
	Default bool
	// Locked means that the gate cannot be set to anything but its default.
	Locked bool
	// Dependencies are the gates that must be on while this one is, sorted.
	Dependencies []string
}

type table struct {
	version Version
	gates   map[string]Gate
}

// tables is in order of release, without gaps.
var tables = [...]table{
	{MustParse("1.35"), gates135},
	{MustParse("1.36"), gates136},
	{MustParse("1.37"), gates137},
	{MustParse("1.38"), gates138},
}

func tableIndex(v Version) int {
	for i := range tables {
		if tables[i].version.AtLeast(v) {
			return i
		}
	}
	return len(tables) - 1
}

// LookupGate describes a gate as release v has it.
func LookupGate(v Version, name string) (Gate, bool) {
	gate, ok := tables[tableIndex(v)].gates[name]
	gate.Dependencies = slices.Clone(gate.Dependencies)
	return gate, ok
}

// GateNames returns the names of all the gates of release v, sorted. AllAlpha
// and AllBeta are among them.
func GateNames(v Version) []string {
	return slices.Sorted(maps.Keys(tables[tableIndex(v)].gates))
}

// lastBefore finds the newest table before tables[index] that has the gate.
func lastBefore(index int, name string) (int, bool) {
	for i := index - 1; i >= 0; i-- {
		if _, ok := tables[i].gates[name]; ok {
			return i, true
		}
	}
	return 0, false
}

// graduated reports whether a gate that tables[index] lacks was removed
// because its feature had become permanent.
func graduated(index int, name string) bool {
	last, ok := lastBefore(index, name)
	gate := tables[last].gates[name]
	return ok && gate.Default && (gate.Locked || gate.Stage == GA)
}
