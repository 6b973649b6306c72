package matching

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/text"
)

// Index answers which nodes of a cluster declare a set of features. Nodes that declare the same features are
// kept as one group, so the cost of a count depends on the number of groups and not on the number of nodes.
//
// Feed it from an informer with [Index.Upsert] and [Index.Delete]. It keeps no
// reference to a node, and is safe for concurrent use. The zero value is an
// empty index, and so is nil, which stays empty. Share it by its pointer; to copy
// one, upsert the same nodes into another.
type Index struct {
	mu     sync.RWMutex
	nodes  map[string]*group
	groups groupTable
	peak   int // the most nodes that this map has held
}

// NewIndex returns an empty index.
func NewIndex() *Index { return &Index{} }

// Upsert adds a node, or replaces the one of the same name. A nil node is ignored.
func (x *Index) Upsert(node *corev1.Node) {
	if x == nil || node == nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.nodes == nil {
		x.nodes = map[string]*group{}
	}
	previous := x.nodes[node.Name]
	x.nodes[node.Name] = x.groups.join(NewSet(node.Status.DeclaredFeatures...))
	if previous != nil {
		x.groups.leave(previous)
	}
	x.peak = max(x.peak, len(x.nodes))
}

// Delete removes the node of that name, if there is one.
func (x *Index) Delete(name string) {
	if x == nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if g := x.nodes[name]; g != nil {
		delete(x.nodes, name)
		x.groups.leave(g)
	}
	// A new map gives memory back, which Go's maps do not do after a delete.
	if len(x.nodes) < x.peak/2 {
		x.nodes, x.peak = maps.Collect(maps.All(x.nodes)), len(x.nodes)
	}
}

// Len returns the number of nodes.
func (x *Index) Len() int { return x.Count(Set{}) }

// Count returns how many nodes declare every required feature. It allocates
// nothing for up to 64 required names.
func (x *Index) Count(required Set) int {
	if x == nil {
		return 0
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.count(required.sorted())
}

func (x *Index) count(required []string) (total int) {
	if len(required) == 0 {
		return len(x.nodes)
	}
	x.groups.eachDeclaring(required, func(g *group) { total += g.nodes })
	return total
}

// Nodes yields the names of the nodes that declare every required feature,
// sorted. Each loop sees the index as it was when the loop began, and its body
// may change the index.
func (x *Index) Nodes(required Set) iter.Seq[string] {
	return func(yield func(string) bool) {
		names := x.matchingNodes(required)
		slices.Sort(names)
		slices.Values(names)(yield)
	}
}

func (x *Index) matchingNodes(required Set) []string {
	if x == nil {
		return nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	matches := map[*group]bool{}
	if !required.IsEmpty() {
		x.groups.eachDeclaring(required.sorted(), func(g *group) { matches[g] = true })
	}
	var names []string
	for name, g := range x.nodes {
		if matches[g] || required.IsEmpty() {
			names = append(names, name)
		}
	}
	return names
}

// Summary says how many nodes declare all of some required features, and how many lack each.
type Summary struct {
	Matching, Total int
	// Shortfalls has the required features that some node lacks, sorted by name.
	Shortfalls []Shortfall
}

// Shortfall counts the nodes that lack one feature.
type Shortfall struct {
	Feature string
	Nodes   int
}

// Summarize counts the matching nodes, and those that lack each feature, at one moment.
func (x *Index) Summarize(required Set) Summary {
	if x == nil {
		return Summary{}
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	summary := Summary{Matching: x.count(required.sorted()), Total: len(x.nodes)}
	for i, name := range required.sorted() {
		if lacking := summary.Total - x.count(required.sorted()[i:i+1]); lacking > 0 {
			summary.Shortfalls = append(summary.Shortfalls, Shortfall{name, lacking})
		}
	}
	return summary
}

// String returns a form like "0 of 4 nodes: 4 lack A, 1 lacks B".
func (s Summary) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d of %s", s.Matching, text.Count(s.Total, "node"))
	separator := ":"
	for _, shortfall := range s.Shortfalls {
		verb := "lack"
		if shortfall.Nodes == 1 {
			verb = "lacks"
		}
		fmt.Fprintf(&out, "%s %d %s %s", separator, shortfall.Nodes, verb, text.Printable(shortfall.Feature))
		separator = ","
	}
	return out.String()
}
