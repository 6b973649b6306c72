package cow

import "iter"

// ChunkSize is the number of neighbouring items that a [Vector] keeps
// together. It is the width of a word in a bit set, so that a loop over a
// chunk can fill one word.
const ChunkSize = 64

// Vector is an array without bounds, in which every item starts as the zero value.
type Vector[T any] struct {
	chunks Map[int, *chunk[T]]
}

type chunk[T any] struct {
	owner *Owner
	items [ChunkSize]T
}

// Get returns item i.
func (v Vector[T]) Get(i int) (item T) {
	if c := v.chunks.Get(i / ChunkSize); c != nil {
		item = c.items[i%ChunkSize]
	}
	return item
}

// Set replaces item i, which must not be negative.
func (v *Vector[T]) Set(owner *Owner, i int, item T) {
	c := v.chunks.Get(i / ChunkSize)
	if c == nil || c.owner != owner {
		owned := &chunk[T]{owner: owner}
		if c != nil {
			owned.items = c.items
		}
		c = owned
		v.chunks.Set(owner, i/ChunkSize, c)
	}
	c.items[i%ChunkSize] = item
}

// Chunks yields, in no fixed order, each chunk that was written to. Chunk n
// starts at item n*ChunkSize. The caller must not change it.
func (v Vector[T]) Chunks() iter.Seq2[int, *[ChunkSize]T] {
	return func(yield func(int, *[ChunkSize]T) bool) {
		for n, c := range v.chunks.All() {
			if !yield(n, &c.items) {
				return
			}
		}
	}
}
