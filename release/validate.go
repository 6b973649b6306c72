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
	Gate   string
	Reason GateReason
	// Message is Problem and Remedy together.
	Message         string
	Problem, Remedy string
}

func newGateError(gate string, reason GateReason, problem, remedy string) *GateError {
	return &GateError{gate, reason, problem + "; " + remedy, problem, remedy}
}

func (e *GateError) Error() string { return e.Message }

// Validate names every gate that is unknown, locked to the other value, or on
// without a gate that it depends on. The error joins one [*GateError] for
// each, sorted by gate, in the manner of [errors.Join].
//
// A release that is newer than [Latest] may have new gates, so an unknown gate is not an error there. For a
// release that is older than all known ones, no gate is checked.
func (g FeatureGates) Validate() error {
	if !g.Version().IsValid() {
		return errors.New("feature gates cannot be validated without a Kubernetes version; pass one from release.Parse")
	}
	if len(g.gateSettings.Overrides) == 0 || !g.Version().AtLeast(tables[g.oldestIndex()].version) {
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
	index := g.tableIndex()
	for name, on := range g.gateSettings.Overrides {
		gate, known := tables[index].gates[name]
		switch {
		case !known && tables[index].version == g.Version():
			problems = append(problems, unknownGate(index, name))
		case gate.Locked && on != gate.Default:
			problems = append(problems, newGateError(name, ReasonLockedGate,
				fmt.Sprintf("feature gate %s is locked to %t in %s", name, gate.Default, g.Version()), "remove it"))
		}
	}
	return problems
}

func (g FeatureGates) missingDependencies() []*GateError {
	var problems []*GateError
	for name, gate := range tables[g.tableIndex()].gates {
		if len(gate.Dependencies) == 0 || !g.Enabled(name) {
			continue
		}
		if off := slices.DeleteFunc(slices.Clone(gate.Dependencies), g.Enabled); len(off) > 0 {
			needed := strings.Join(off, ", ")
			problems = append(problems, newGateError(name, ReasonMissingDependency,
				fmt.Sprintf("feature gate %s is on in %s and needs %s", name, g.Version(), needed), "turn on "+needed+", or turn off "+name))
		}
	}
	return problems
}

func unknownGate(index int, name string) *GateError {
	if last, ok := lastBefore(index, name); ok {
		return newGateError(name, ReasonUnknownGate, fmt.Sprintf("feature gate %s was removed in %s", name, tables[last+1].version), "remove it")
	}
	for _, later := range tables[index+1:] {
		if _, ok := later.gates[name]; ok {
			return newGateError(name, ReasonUnknownGate,
				fmt.Sprintf("feature gate %s was added in %s", name, later.version), "remove it for "+tables[index].version.String())
		}
	}
	return newGateError(name, ReasonUnknownGate,
		fmt.Sprintf("no release from %s to %s has a feature gate %s", tables[0].version, Latest(), text.Quote(name)),
		text.Suggest(name, maps.Keys(tables[index].gates), "remove it"))
}
