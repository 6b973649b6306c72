package matching

import (
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
)

// Result is the outcome of a match. The zero value is not a match. Compare
// results with [Result.Equal], since equal ones may be held in different forms.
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
	return "lacks " + NewSet(r.UnsatisfiedRequirements()...).String()
}

// Equal reports whether both are matches, or both lack the same features.
func (r Result) Equal(other Result) bool {
	return r.matched == other.matched && slices.Equal(r.UnsatisfiedRequirements(), other.UnsatisfiedRequirements())
}

type resultJSON struct {
	IsMatch                 bool `json:"isMatch"`
	UnsatisfiedRequirements Set  `json:"unsatisfiedRequirements"`
}

// MarshalJSON writes a form like {"isMatch":false,"unsatisfiedRequirements":["A"]}.
func (r Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(resultJSON{r.matched, NewSet(r.UnsatisfiedRequirements()...)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Result) UnmarshalJSON(data []byte) error {
	var read resultJSON
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	if read.IsMatch && !read.UnsatisfiedRequirements.IsEmpty() {
		return errors.New("a result cannot be a match and also have unsatisfied requirements")
	}
	*r = Result{names: read.UnsatisfiedRequirements.sorted(), matched: read.IsMatch}
	return nil
}

// Match compares required features with a list such as a node's
// status.declaredFeatures. Unsorted, repeated and unknown names in the list
// are fine. It allocates nothing for up to 64 required names.
func Match(required Set, declared []string) Result {
	// Strings of different lengths compare at once, so for a few names a
	// plain scan beats a search.
	const fewNames = 8

	var unmet uint64
	switch n := len(required.sorted()); {
	case n <= fewNames:
		for i, name := range required.sorted() {
			if !slices.Contains(declared, name) {
				unmet |= 1 << i
			}
		}
	case n <= 64:
		unmet = ^uint64(0) >> (64 - n)
		for _, name := range declared {
			if i, found := slices.BinarySearch(required.sorted(), name); found {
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
	return Result{names: required.sorted(), unmet: unmet}
}

// MatchSet is [Match] for declared features that are held as a set.
func MatchSet(required, declared Set) Result { return Match(required, declared.sorted()) }
