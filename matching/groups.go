package matching

import (
	"crypto/sha256"
	"slices"
	"strconv"
)

// group is the nodes that declare the same features.
type group struct {
	// serial rises with each new group, and keeps the lists of a groupTable in order.
	serial, nodes int
}

// groupTable counts nodes by what they declare. Its zero value is empty.
type groupTable struct {
	byFeatures map[[sha256.Size]byte]*group
	// declaring has, for each feature, the groups that declare it, oldest first.
	declaring  map[string][]*group
	nextSerial int
	// empty counts the groups that have no nodes, and are still listed.
	empty int
}

// keyOf is a digest, since every node of a cluster could declare its own long list.
func keyOf(declared Set) [sha256.Size]byte {
	written := make([]byte, 0, 1024)
	for _, name := range declared.sorted() {
		// The length keeps the names apart, whatever characters they have.
		written = append(append(strconv.AppendInt(written, int64(len(name)), 10), ':'), name...)
	}
	return sha256.Sum256(written)
}

// join counts one more node that declares these features, and returns its group.
func (t *groupTable) join(declared Set) *group {
	if t.byFeatures == nil {
		t.byFeatures, t.declaring = map[[sha256.Size]byte]*group{}, map[string][]*group{}
	}
	key := keyOf(declared)
	g := t.byFeatures[key]
	if g == nil {
		g = &group{serial: t.nextSerial}
		t.byFeatures[key], t.nextSerial = g, t.nextSerial+1
		for _, name := range declared.sorted() {
			t.declaring[name] = append(t.declaring[name], g)
		}
	} else if g.nodes == 0 {
		t.empty--
	}
	g.nodes++
	return g
}

// leave counts one node less. An empty group adds nothing to a count, so those
// are dropped only when they are the majority, which keeps the cost of a call constant on average.
func (t *groupTable) leave(g *group) {
	if g.nodes--; g.nodes > 0 {
		return
	}
	if t.empty++; t.empty <= len(t.byFeatures)/2 {
		return
	}
	// New maps give memory back, which Go's maps do not do after a delete.
	byFeatures, declaring := map[[sha256.Size]byte]*group{}, map[string][]*group{}
	for key, g := range t.byFeatures {
		if g.nodes > 0 {
			byFeatures[key] = g
		}
	}
	for name, groups := range t.declaring {
		if groups = slices.DeleteFunc(groups, func(g *group) bool { return g.nodes == 0 }); len(groups) > 0 {
			declaring[name] = slices.Clone(groups)
		}
	}
	t.byFeatures, t.declaring, t.empty = byFeatures, declaring, 0
}

// eachDeclaring visits the groups that declare all of the names, of which there is at least one.
// The lists of the names are in the same order, so it goes through each of them once.
func (t *groupTable) eachDeclaring(names []string, visit func(*group)) {
	others := make([][]*group, 0, 64)
	for _, name := range names[1:] {
		others = append(others, t.declaring[name])
	}
candidates:
	for _, g := range t.declaring[names[0]] {
		for i, list := range others {
			for len(list) > 0 && list[0].serial < g.serial {
				list = list[1:]
			}
			if others[i] = list; len(list) == 0 || list[0] != g {
				continue candidates
			}
		}
		visit(g)
	}
}
