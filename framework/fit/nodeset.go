package fit

import (
	"math/bits"

	"github.com/nodefit/nodefit/internal/cow"
)

const wordBits = cow.ChunkSize

// nodeSet is a set of node slots, as bits. All the sets of one state have the
// same length. Its methods change it in place, and return it.
type nodeSet []uint64

func bitOf(slot int) uint64 { return 1 << (slot % wordBits) }

func (s nodeSet) has(slot int) bool { return s[slot/wordBits]&bitOf(slot) != 0 }

func (s nodeSet) add(slot int) { s[slot/wordBits] |= bitOf(slot) }

func (s nodeSet) remove(slot int) { s[slot/wordBits] &^= bitOf(slot) }

func (s nodeSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s nodeSet) addAll(other nodeSet) nodeSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s nodeSet) removeAll(other nodeSet) nodeSet {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s nodeSet) keepOnly(other nodeSet) nodeSet {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

func (s nodeSet) addStored(other storedNodeSet) nodeSet {
	for i, word := range other.words.All() {
		s[i] |= word
	}
	return s
}

func (s nodeSet) meets(other storedNodeSet) bool {
	for i, word := range other.words.All() {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

// storedNodeSet is a set of slots as a state keeps it. It has only the words
// that are not zero, since most sets, like that of a host name, are tiny.
type storedNodeSet struct {
	words cow.Map[int, uint64]
	size  int
}

// mark adds a slot that the set lacks, or removes one that it has.
func (s *storedNodeSet) mark(owner *cow.Owner, slot int, present bool) {
	word := s.words.Get(slot/wordBits) ^ bitOf(slot)
	s.words.SetOrDelete(owner, slot/wordBits, word, word != 0)
	if present {
		s.size++
	} else {
		s.size--
	}
}
