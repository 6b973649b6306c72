package late

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
)

// Source is a pod's JSON. It is parsed only when a late field may be in it,
// which is rare.
type Source struct {
	data []byte
	root func() Node
	// escaped is true if a letter is written as \uXXXX, and so could hide a key.
	escaped bool
}

var escapedLetter = regexp.MustCompile(`\\u00(?:[4-7]|3[0-9])`)

// NewSource keeps data, which must be valid JSON and must not change.
func NewSource(data []byte) *Source {
	return &Source{
		data:    data,
		escaped: escapedLetter.Match(data),
		root: sync.OnceValue(func() Node {
			var root Node
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.UseNumber()
			_ = decoder.Decode(&root.value) // the typed pod was decoded from the same bytes
			return root
		}),
	}
}

func (s *Source) rootIfMentioned(key string) (root Node, mentioned bool) {
	if !s.escaped && !bytes.Contains(s.data, []byte(key)) {
		return Node{}, false
	}
	return s.root(), true
}

// Node is a place in a pod's JSON. The zero value is an absent one, and so is
// everything below it.
type Node struct{ value any }

// Key steps into an object.
func (n Node) Key(key string) Node {
	if object, ok := n.value.(map[string]any); ok {
		return Node{object[key]}
	}
	return Node{}
}

// Index steps into a list.
func (n Node) Index(i int) Node {
	if list, ok := n.value.([]any); ok && i < len(list) {
		return Node{list[i]}
	}
	return Node{}
}

func (n Node) isSet(values []string) bool {
	if len(values) > 0 {
		s, ok := n.value.(string)
		return ok && slices.Contains(values, s)
	}
	if list, ok := n.value.([]any); ok {
		return len(list) > 0
	}
	return n.value != nil
}
