// Package matching compares the features that a pod needs with those that
// nodes declare.
//
// A [Set] holds feature names, so it does not depend on the framework that produced it. [Match] compares it
// with one node's list, and an [Index] with all the nodes of a cluster.
package matching

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

// Set is an immutable set of feature names. The zero value is empty.
type Set struct{ members }

// members has an exported field because apimachinery's equality.Semantic panics
// on any other. The method of the same name hides it from users of Set.
type members struct {
	Names []string // sorted, without repeats
}

// sorted returns the names without copying them.
func (s Set) sorted() []string { return s.members.Names }

// NewSet returns the set of the given names, which may be unsorted or repeated.
func NewSet(names ...string) Set {
	if len(names) == 0 {
		return Set{}
	}
	own := make([]string, len(names))
	copy(own, names)
	slices.Sort(own)
	return Set{members{slices.Compact(own)}}
}

// IsEmpty reports whether the set has no names.
func (s Set) IsEmpty() bool { return len(s.sorted()) == 0 }

// Len returns the number of names.
func (s Set) Len() int { return len(s.sorted()) }

// Has reports whether name is in the set.
func (s Set) Has(name string) bool {
	_, found := slices.BinarySearch(s.sorted(), name)
	return found
}

// Names returns the names, sorted, in a slice of the caller's own.
func (s Set) Names() []string { return slices.Clone(s.sorted()) }

// All yields the names in sorted order.
func (s Set) All() iter.Seq[string] { return slices.Values(s.sorted()) }

// Equal reports whether both sets have the same names.
func (s Set) Equal(other Set) bool { return slices.Equal(s.sorted(), other.sorted()) }

// String returns a form like "[A B]".
func (s Set) String() string { return "[" + text.Printable(strings.Join(s.sorted(), " ")) + "]" }

// MarshalJSON writes a sorted array of names.
func (s Set) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, s.sorted()...)) }

// UnmarshalJSON reads an array of names.
func (s *Set) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*s = NewSet(names...)
	return nil
}
