package matching_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
)

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("F%03d", i)
	}
	return names
}

func draw(r *rand.Rand, from []string, n int) (names []string) {
	for range n {
		names = append(names, from[r.IntN(len(from))])
	}
	return names
}

func TestSet(t *testing.T) {
	names := []string{"B", "A", "B"}
	set := matching.NewSet(names...)
	assert.Equal(t, []string{"B", "A", "B"}, names)
	clear(names)
	clear(set.Names())
	assert.Equal(t, "[A B]", set.String())
	assert.True(t, matching.Set{}.IsEmpty())
	assert.Equal(t, `[\x1b]`, matching.NewSet("\x1b").String())

	data, err := json.Marshal([]matching.Set{set, {}})
	require.NoError(t, err)
	assert.JSONEq(t, `[["A","B"],[]]`, string(data))
	var back []matching.Set
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, []matching.Set{set, {}}, back)
	assert.Error(t, json.Unmarshal([]byte(`[1]`), &set))
}

func TestMatchIsSetDifference(t *testing.T) {
	assert.False(t, matching.Result{}.IsMatch())
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 8, 9, 63, 64, 65, 200} {
		required := numbered(size)
		for range 50 {
			lacking := matching.NewSet(draw(r, numbered(size+1), r.IntN(3))...)
			declared := slices.DeleteFunc(slices.Concat(required, required, []string{"Other"}), lacking.Has)
			r.Shuffle(len(declared), func(i, j int) { declared[i], declared[j] = declared[j], declared[i] })
			want := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return !lacking.Has(name) })

			result := matching.Match(matching.NewSet(required...), declared)
			require.Equal(t, len(want) == 0, result.IsMatch())
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(result.UnsatisfiedRequirements()))
		}
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	all := numbered(300)
	index := matching.NewIndex()
	index.Upsert(fixture.Node("all", all...))
	index.Upsert(fixture.Node("some", all[:200]...))
	for _, names := range [][]string{all[:1], all[:64], all[236:], {"Unknown"}} {
		required := matching.NewSet(names...)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			matching.Match(required, all[:30])
			index.Count(required)
		}), "%d names", len(names))
	}
}

func TestIndexFollowsAModel(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, universe := range [][]string{numbered(4), numbered(400)} {
		var index matching.Index
		model := map[string][]string{}
		for step := range 3000 {
			name := fmt.Sprint("node-", r.IntN(40))
			if emptying := step/300%2 == 1; r.IntN(10) == 0 || emptying && r.IntN(10) > 0 {
				index.Delete(name)
				delete(model, name)
			} else {
				model[name] = draw(r, universe, r.IntN(len(universe)))
				index.Upsert(fixture.Node(name, model[name]...))
			}
			required := matching.NewSet(draw(r, universe, r.IntN(4))...)
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(name string) bool { return !matching.Match(required, model[name]).IsMatch() })
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(slices.Collect(index.Nodes(required))))
			require.Equal(t, len(want), index.Count(required))
			require.Equal(t, len(model), index.Len())
		}
	}
}

func TestIndexEdges(t *testing.T) {
	var none *matching.Index
	none.Upsert(fixture.Node("a"))
	none.Delete("a")
	assert.Empty(t, slices.Collect(none.Nodes(matching.Set{})))
	assert.Equal(t, "0 of 0 nodes", none.Summarize(matching.NewSet("A")).String())

	index := matching.NewIndex()
	index.Upsert(nil)
	node := fixture.Node("a", "A")
	index.Upsert(node)
	index.Upsert(fixture.Node("b", "A"))
	node.Status.DeclaredFeatures[0] = "B"
	for name := range index.Nodes(matching.NewSet("A")) {
		index.Delete(name)
	}
	assert.Zero(t, index.Len())
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestIndexMemory(t *testing.T) {
	const size = 50000
	for _, profiles := range []int{16, size} {
		nodes := fixture.Fleet(size, profiles, numbered(20))
		index, before := matching.NewIndex(), heapBytes()
		for _, node := range nodes {
			index.Upsert(node)
		}
		perNode := (heapBytes() - before) / size
		t.Logf("%d profiles: %d bytes a node", profiles, perNode)
		assert.Less(t, perNode, int64(300))
		for _, node := range nodes[1:] {
			index.Delete(node.Name)
		}
		assert.Less(t, heapBytes()-before, int64(size))
		assert.Equal(t, 1, index.Len())
		runtime.KeepAlive(nodes)
	}
}
