// Package cow has copy-on-write collections, which can be copied in constant time.
//
// Assigning a collection copies it, and the two copies share their memory.
// Every write names an [Owner]. It changes in place the parts that the same
// owner made, and replaces the other parts that it touches with copies. So
// after an assignment, write to both copies only with owners that are new.
package cow

import (
	"hash/maphash"
	"iter"
	"slices"
)

// Owner identifies the writer of a collection, by its address. Make one with new.
type Owner struct {
	_ byte // Values of size zero may share an address.
}

const (
	branchBits = 3
	branches   = 1 << branchBits
	leafSize   = 16
	hashBits   = 64
)

var seed = maphash.MakeSeed()

// Map is a hash trie. The zero value is empty. A write copies at most one path
// from the root to a leaf.
type Map[K comparable, V any] struct {
	root *trie[K, V]
	size int
}

// trie is a leaf if it has entries, and otherwise a branch. It is never empty.
type trie[K comparable, V any] struct {
	owner    *Owner
	entries  []entry[K, V]
	children [branches]*trie[K, V]
}

type entry[K comparable, V any] struct {
	value V
	key   K
}

func hash[K comparable](key K) uint64 { return maphash.Comparable(seed, key) }

// Len returns the number of keys.
func (m Map[K, V]) Len() int { return m.size }

// Lookup returns the value of a key, and whether the map has the key.
func (m Map[K, V]) Lookup(key K) (value V, found bool) {
	t := m.root
	if t != nil && t.entries == nil {
		for h := hash(key); t != nil && t.entries == nil; h >>= branchBits {
			t = t.children[h%branches]
		}
	}
	if t != nil {
		if i := t.index(key); i >= 0 {
			return t.entries[i].value, true
		}
	}
	return value, false
}

// Get returns the value of a key, or the zero value.
func (m Map[K, V]) Get(key K) V {
	value, _ := m.Lookup(key)
	return value
}

// All yields the entries in an order that differs from one process to the next.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { _ = m.root == nil || m.root.each(yield) }
}

// Keys yields the keys in the order of [Map.All].
func (m Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		_ = m.root == nil || m.root.each(func(key K, _ V) bool { return yield(key) })
	}
}

// Set adds a key or replaces its value.
func (m *Map[K, V]) Set(owner *Owner, key K, value V) {
	if _, found := m.Lookup(key); !found {
		m.size++
	}
	m.root = m.root.with(owner, entry[K, V]{value, key}, hash(key), 0)
}

// Delete removes a key, if the map has it.
func (m *Map[K, V]) Delete(owner *Owner, key K) {
	if _, found := m.Lookup(key); found {
		m.size--
		m.root = m.root.without(owner, key, hash(key))
	}
}

// SetOrDelete sets the key if keep is true, and deletes it otherwise.
func (m *Map[K, V]) SetOrDelete(owner *Owner, key K, value V, keep bool) {
	if keep {
		m.Set(owner, key, value)
	} else {
		m.Delete(owner, key)
	}
}

func (t *trie[K, V]) index(key K) int {
	for i := range t.entries {
		if t.entries[i].key == key {
			return i
		}
	}
	return -1
}

func (t *trie[K, V]) each(yield func(K, V) bool) bool {
	for i := range t.entries {
		if !yield(t.entries[i].key, t.entries[i].value) {
			return false
		}
	}
	for i := 0; t.entries == nil && i < branches; i++ {
		if child := t.children[i]; child != nil && !child.each(yield) {
			return false
		}
	}
	return true
}

func (t *trie[K, V]) ownedBy(owner *Owner) *trie[K, V] {
	if t.owner == owner {
		return t
	}
	return &trie[K, V]{owner: owner, entries: slices.Clone(t.entries), children: t.children}
}

// with returns the trie with the entry set. used is the number of bits of the
// hash that led to t.
func (t *trie[K, V]) with(owner *Owner, e entry[K, V], h uint64, used int) *trie[K, V] {
	if t == nil {
		return &trie[K, V]{owner: owner, entries: []entry[K, V]{e}}
	}
	t = t.ownedBy(owner)
	descend := func(e entry[K, V], h uint64) {
		child := &t.children[h>>used%branches]
		*child = (*child).with(owner, e, h, used+branchBits)
	}
	switch i := t.index(e.key); {
	case i >= 0:
		t.entries[i] = e
	case t.entries == nil:
		descend(e, h)
	case len(t.entries) < leafSize || used >= hashBits:
		t.entries = append(t.entries, e)
	default:
		for _, moved := range t.entries {
			descend(moved, hash(moved.key))
		}
		t.entries = nil
		descend(e, h)
	}
	return t
}

// without returns the trie less a key that it has, or nil if nothing is left.
func (t *trie[K, V]) without(owner *Owner, key K, h uint64) *trie[K, V] {
	if len(t.entries) == 1 {
		return nil
	}
	t = t.ownedBy(owner)
	if i := t.index(key); i >= 0 {
		t.entries = slices.Delete(t.entries, i, i+1)
		return t
	}
	child := &t.children[h%branches]
	*child = (*child).without(owner, key, h>>branchBits)
	if t.children == [branches]*trie[K, V]{} {
		return nil
	}
	return t
}
