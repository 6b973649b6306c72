package release

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

// GateReason says what is wrong with a gate.
type GateReason string

// The reasons for which a component refuses its gates.
const (
	ReasonUnknownGate       GateReason = "UnknownGate"
	ReasonLockedGate        GateReason = "LockedGate"
	ReasonMissingDependency GateReason = "MissingDependency"
)

// GateError is one gate that a component would refuse to start with.
type GateError struct {
	Gate    string
	Reason  GateReason
	Message string
}

func (e *GateError) Error() string { return e.Message }

// Validate names every gate that is unknown, locked to the other value, or on
// without a gate that it depends on. The error joins one [*GateError] for
// each, sorted by gate, in the manner of [errors.Join].
//
// A release newer than the tables may have gates that they lack, so an unknown
// gate is no error there. For an older release no gate is judged.
func (g FeatureGates) Validate() error {
	if !g.version.IsValid() {
		return errors.New("feature gates need a release, and the version is zero")
	}
	if len(g.overrides) == 0 || !g.version.AtLeast(tables[0].version) {
		return nil
	}
	problems := append(g.refusedOverrides(), g.missingDependencies()...)
	slices.SortStableFunc(problems, func(a, b *GateError) int { return strings.Compare(a.Gate, b.Gate) })
	errs := make([]error, len(problems))
	for i, problem := range problems {
		errs[i] = problem
	}
	return errors.Join(errs...)
}

func (g FeatureGates) refusedOverrides() []*GateError {
	var problems []*GateError
	index := tableIndex(g.version)
	for name, on := range g.overrides {
		gate, known := tables[index].gates[name]
		switch {
		case !known && g.version.IsKnown():
			problems = append(problems, &GateError{name, ReasonUnknownGate, describeUnknown(index, name)})
		case gate.Locked && on != gate.Default:
			problems = append(problems, &GateError{name, ReasonLockedGate,
				fmt.Sprintf("feature gate %s is locked to %t in %s; remove it", name, gate.Default, g.version)})
		}
	}
	return problems
}

func (g FeatureGates) missingDependencies() []*GateError {
	var problems []*GateError
	for name, gate := range tables[tableIndex(g.version)].gates {
		if len(gate.Dependencies) == 0 || !g.Enabled(name) {
			continue
		}
		if off := slices.DeleteFunc(slices.Clone(gate.Dependencies), g.Enabled); len(off) > 0 {
			problems = append(problems, &GateError{name, ReasonMissingDependency,
				fmt.Sprintf("feature gate %[1]s is on in %[2]s and needs %[3]s; turn on %[3]s, or turn off %[1]s",
					name, g.version, strings.Join(off, ", "))})
		}
	}
	return problems
}

func describeUnknown(index int, name string) string {
	if last, ok := lastBefore(index, name); ok {
		return fmt.Sprintf("feature gate %s was removed in %s; remove it", name, tables[last+1].version)
	}
	for _, later := range tables[index+1:] {
		if _, ok := later.gates[name]; ok {
			return fmt.Sprintf("feature gate %s was added in %s; remove it for %s", name, later.version, tables[index].version)
		}
	}
	remedy := text.DidYouMean(name, maps.Keys(tables[index].gates))
	if remedy == "" {
		remedy = "; remove it"
	}
	return fmt.Sprintf("no release from %s to %s has a feature gate %s%s", tables[0].version, Latest(), text.Quote(name), remedy)
}
