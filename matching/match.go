package matching

import (
	"math/bits"
	"slices"
)

// Result is the outcome of a match. The zero value is not a match.
type Result struct {
	// Bit i of unmet stands for names[i], so that a miss allocates nothing.
	// When unmet is zero, names holds just the unmet ones.
	names   []string
	unmet   uint64
	matched bool
}

// IsMatch reports whether every required feature is declared.
func (r Result) IsMatch() bool { return r.matched }

// UnsatisfiedRequirements returns the required features that are not
// declared, sorted.
func (r Result) UnsatisfiedRequirements() []string {
	if r.unmet == 0 {
		return slices.Clone(r.names)
	}
	names := make([]string, 0, bits.OnesCount64(r.unmet))
	for rest := r.unmet; rest != 0; rest &= rest - 1 {
		names = append(names, r.names[bits.TrailingZeros64(rest)])
	}
	return names
}

// String returns "match", or a form like "lacks [A B]".
func (r Result) String() string {
	if r.matched {
		return "match"
	}
	return "lacks " + Set{r.UnsatisfiedRequirements()}.String()
}

// Match compares required features with a list such as a node's
// status.declaredFeatures. Unsorted, repeated and unknown names in the list
// are fine. It allocates nothing for up to 64 required names.
func Match(required Set, declared []string) Result {
	// Strings of different lengths compare at once, so for a few names a
	// plain scan beats a search.
	const fewNames = 8

	var unmet uint64
	switch n := len(required.names); {
	case n <= fewNames:
		for i, name := range required.names {
			if !slices.Contains(declared, name) {
				unmet |= 1 << i
			}
		}
	case n <= 64:
		unmet = ^uint64(0) >> (64 - n)
		for _, name := range declared {
			if i, found := slices.BinarySearch(required.names, name); found {
				unmet &^= 1 << i
			}
		}
	default:
		lacking := slices.DeleteFunc(required.Names(), NewSet(declared...).Has)
		if len(lacking) > 0 {
			return Result{names: lacking}
		}
	}
	if unmet == 0 {
		return Result{matched: true}
	}
	return Result{names: required.names, unmet: unmet}
}

// MatchSet is [Match] for declared features that are held as a set.
func MatchSet(required, declared Set) Result { return Match(required, declared.names) }
