package late

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/generic"
)

// Source is an object's JSON. It is searched only when a late field may be in
// it, which is rare.
type Source struct {
	data decode.Raw
	// escaped is true if a letter is written as \uXXXX, and so could hide a key.
	escaped bool
}

var escapedLetter = regexp.MustCompile(`\\u00(?:[4-7]|3[0-9])`)

// NewSource keeps data, which must be valid JSON and must not change. Nil data gives a nil source.
func NewSource(data []byte) *Source {
	if data == nil {
		return nil
	}
	return &Source{data: data, escaped: escapedLetter.Match(data)}
}

// JSON returns a copy of the data, or nil for a nil source.
func (s *Source) JSON() []byte {
	if s == nil {
		return nil
	}
	return slices.Clone(s.data)
}

func (s *Source) mayHave(key string) bool {
	return s != nil && (s.escaped || bytes.Contains(s.data, []byte(key)))
}

// Pairs has the JSON of each item of a typed list, in that list's order.
type Pairs []decode.Raw

// At returns the JSON of an item, or nil if it has none.
func (p Pairs) At(i int) decode.Raw {
	if i < len(p) {
		return p[i]
	}
	return nil
}

// Pair finds the items of a typed list in the list that they were decoded from.
// A caller may have added, removed or reordered items since, so it goes by the
// member that names an item. An item that has taken the very place of one that
// is gone counts as that item, renamed.
func Pair[T any](typed []T, name func(*T) string, written decode.Raw, nameKey string) Pairs {
	if len(written) == 0 {
		return nil
	}
	type item struct {
		name string
		json decode.Raw
	}
	var items []item
	for each := range written.Items() {
		items = append(items, item{each.At(nameKey).Text(), each})
	}
	inJSON, inTyped := generic.ByName(items, func(i *item) string { return i.name }), generic.ByName(typed, name)
	pairs := make(Pairs, len(typed))
	for i := range typed {
		if found := inJSON.Find(name(&typed[i]), i); found != nil {
			pairs[i] = found.json
		} else if len(items) == len(typed) && inTyped.Find(items[i].name, i) == nil {
			pairs[i] = items[i].json
		}
	}
	return pairs
}
