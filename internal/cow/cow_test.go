package cow_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/cow"
)

func Example() {
	var original cow.Map[string, int]
	original.Set(new(cow.Owner), "replicas", 1)
	copied := original
	copied.Set(new(cow.Owner), "replicas", 2)
	fmt.Println(original.Get("replicas"), copied.Get("replicas"))
	// Output: 1 2
}

func TestCopiesFollowTheirOwnWritesOnly(t *testing.T) {
	type version struct {
		owner  *cow.Owner
		table  cow.Map[int, int]
		vector cow.Vector[int]
		model  map[int]int
	}
	random := rand.New(rand.NewPCG(1, 1))
	versions := []*version{{owner: new(cow.Owner), model: map[int]int{}}}
	for step := 1; step < 60_000; step++ {
		v, key := versions[random.IntN(len(versions))], random.IntN(1500)
		switch {
		case step%5000 == 0:
			versions = append(versions, &version{new(cow.Owner), v.table, v.vector, maps.Clone(v.model)})
			v.owner = new(cow.Owner)
		case random.IntN(3) == 0:
			v.table.Delete(v.owner, key)
			v.vector.Set(v.owner, key, 0)
			delete(v.model, key)
		default:
			v.table.Set(v.owner, key, step)
			v.vector.Set(v.owner, key, step)
			v.model[key] = step
		}
	}
	for _, v := range versions {
		require.Equal(t, v.model, maps.Collect(v.table.All()))
		require.Equal(t, len(v.model), v.table.Len())
		for n, items := range v.vector.Chunks() {
			for i, item := range items {
				key := n*cow.ChunkSize + i
				require.Equal(t, []int{v.model[key], v.model[key], v.model[key]}, []int{item, v.vector.Get(key), v.table.Get(key)})
			}
		}
		for key := range v.model {
			v.table.Delete(v.owner, key)
		}
		require.Zero(t, v.table, "an emptied map holds no memory")
	}
}

func TestIndexDropsEmptySets(t *testing.T) {
	var index cow.Index[string, int]
	owner := new(cow.Owner)
	index.Mark(owner, "a", 1, true)
	index.Mark(owner, "a", 2, true)
	index.Mark(owner, "b", 1, false)
	assert.Equal(t, []int{1, 2}, slices.Sorted(index.Get("a").Keys()))
	assert.Equal(t, 1, index.Len())
	index.Mark(owner, "a", 1, false)
	index.Mark(owner, "a", 2, false)
	assert.Zero(t, index)
}
