package input

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
)

// blockSize is how much JSON is compressed at a time.
const blockSize = 256 << 10

// Shelf holds the JSON of many objects compressed, since a cluster's pods are much alike and must
// all be read before the first can be judged. It is fastest if they are taken in the order in which they were put.
type Shelf struct {
	mutex sync.Mutex
	// full has the compressed blocks, and open the one that is being filled.
	full       [][]byte
	open       []byte
	compressor *flate.Writer
	// taken is the block that was last decompressed, and takenIndex its place in full.
	taken      []byte
	takenIndex int
}

// shelfPlace is where an object's JSON is. end is 0 if the object is not on a shelf.
type shelfPlace struct{ block, start, end int32 }

// Put moves an object's JSON to the shelf.
func (s *Shelf) Put(o *Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	o.shelved = shelfPlace{int32(len(s.full)), int32(len(s.open)), int32(len(s.open) + len(o.JSON))}
	if s.open, o.JSON = append(s.open, o.JSON...), nil; len(s.open) < blockSize {
		return
	}
	// None of this can fail: the level is valid, and the output is in memory.
	if s.compressor == nil {
		s.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	var compressed bytes.Buffer
	s.compressor.Reset(&compressed)
	_, _ = s.compressor.Write(s.open)
	_ = s.compressor.Close()
	s.full, s.open = append(s.full, bytes.Clone(compressed.Bytes())), make([]byte, 0, cap(s.open))
}

// Get returns a copy of an object with its JSON, or the object itself if it was not put on the shelf.
func (s *Shelf) Get(o *Object) *Object {
	if o.shelved.end == 0 {
		return o
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	block := s.open
	if index := int(o.shelved.block); index < len(s.full) {
		if s.taken == nil || s.takenIndex != index {
			whole := bytes.NewBuffer(make([]byte, 0, blockSize+blockSize/8))
			_, _ = io.Copy(whole, flate.NewReader(bytes.NewReader(s.full[index]))) // Put has written it.
			s.taken, s.takenIndex = whole.Bytes(), index
		}
		block = s.taken
	}
	copied := *o
	copied.JSON, copied.shelved = block[o.shelved.start:o.shelved.end], shelfPlace{}
	return &copied
}
