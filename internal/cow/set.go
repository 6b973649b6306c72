package cow

import "iter"

// Set is a [Map] that has only keys.
type Set[K comparable] = Map[K, struct{}]

// Index holds a set of members for each key, and no empty set.
type Index[K, Member comparable] struct {
	sets Map[K, Set[Member]]
}

// Get returns the members of a key.
func (x Index[K, Member]) Get(key K) Set[Member] { return x.sets.Get(key) }

// Len returns the number of keys that have members.
func (x Index[K, Member]) Len() int { return x.sets.Len() }

// Mark adds a member to a key's set if present is true, and removes it otherwise.
func (x *Index[K, Member]) Mark(owner *Owner, key K, member Member, present bool) {
	members := x.sets.Get(key)
	members.SetOrDelete(owner, member, struct{}{}, present)
	x.sets.SetOrDelete(owner, key, members, members.Len() > 0)
}

// Keys yields the keys that have members, in no fixed order.
func (x Index[K, Member]) Keys() iter.Seq[K] { return x.sets.Keys() }
