package decode

import (
	"bytes"
	"errors"
)

// The three bytes "{}," can stand for a container of 400 bytes, and a growing
// slice allocates five times its final size. So the entries of an object's lists
// and maps may take this many times the size of its JSON, plus an allowance that
// is enough for 2,500 empty containers.
const (
	entryFactor    = 8
	entryAllowance = 1 << 20
)

var errTooManyEntries = errors.New("it has too many entries for an object of this size; no real one has so many that are empty or tiny")

// guard walks JSON beside the Go type that it is meant for, before it is
// decoded, and refuses what would take too much memory or time.
type guard struct {
	tokens
	// budget is how many more bytes the entries of lists and maps may take.
	budget int
	// inspect, if set, sees the first token of every value, and the offset at which that token ends.
	inspect func(s *shape, token []byte, end int) error
}

func newGuard(data []byte) *guard {
	return &guard{tokens: tokens{data: data}, budget: entryFactor*len(data) + entryAllowance}
}

// walk consumes one value. Syntax errors are left to the decoder.
func (g *guard) walk(s *shape, depth int) *FieldError {
	token := g.next()
	if g.inspect != nil {
		if err := g.inspect(s, token, g.at); err != nil {
			return &FieldError{Err: err}
		}
	}
	if len(token) == 1 && (token[0] == '{' || token[0] == '[') {
		return g.walkEntries(s, token[0] == '{', depth+1)
	}
	if s != nil && s.isQuantity && isExcessive(quantityText(token)) {
		_, err := Quantity(quantityText(token))
		return &FieldError{Err: err}
	}
	return nil
}

func (g *guard) walkEntries(s *shape, isObject bool, depth int) *FieldError {
	if depth > MaxDepth {
		return &FieldError{Err: errTooDeep}
	}
	for i := 0; g.more(); i++ {
		var key []byte
		if isObject {
			key = unquote(g.next())
		}
		var entry *shape
		if s != nil {
			if entry = s.entry; s.fields != nil {
				entry = s.fields[string(key)]
			}
			if g.budget -= s.entrySize; g.budget < 0 {
				return &FieldError{Err: errTooManyEntries}
			}
		}
		if err := g.walk(entry, depth); err != nil {
			return err.below(Step{Key: string(key), Index: i, InList: !isObject})
		}
	}
	return nil
}

// quantityText is what Quantity's own decoder would parse. It undoes no escapes.
func quantityText(token []byte) string { return string(bytes.TrimSpace(bytes.Trim(token, `"`))) }
