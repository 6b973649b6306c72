package release

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/history"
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

// The tables begin before [Known], with the kubelets that its control planes support.
const (
	oldestKubeletMinor = 32
	oldestKnownMinor   = 35
	latestMinor        = 38

	oldestKnownIndex = oldestKnownMinor - oldestKubeletMinor
)

//go:embed gates_gen.tsv
var gateHistory string

// tables is in order of release, without gaps.
var tables = readTables()

// readTables reads states such as "Beta on locked needs:A,B".
func readTables() (read [latestMinor - oldestKubeletMinor + 1]table) {
	for minor, column := range history.Parse(gateHistory, oldestKubeletMinor, latestMinor) {
		gates := make(map[string]Gate, len(column))
		for name, state := range column {
			state, needs, hasNeeds := strings.Cut(state, " needs:")
			stage, _, _ := strings.Cut(state, " ")
			gate := Gate{Stage: Stage(stage), Default: strings.Contains(state, " on"), Locked: strings.HasSuffix(state, " locked")}
			if hasNeeds {
				gate.Dependencies = strings.Split(needs, ",")
			}
			gates[name] = gate
		}
		read[minor-oldestKubeletMinor] = table{Version{numbers{1, uint16(minor)}}, gates}
	}
	return read
}

// tableIndex finds the table of the nearest release among [Known].
func tableIndex(v Version) int { return max(kubeletTableIndex(v), oldestKnownIndex) }

func kubeletTableIndex(v Version) int {
	return int(min(max(int64(v.rank())-int64(tables[0].version.rank()), 0), int64(len(tables)-1)))
}

// LookupGate describes a gate as release v has it.
func LookupGate(v Version, name string) (Gate, bool) { return Gates(v, nil).Lookup(name) }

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
