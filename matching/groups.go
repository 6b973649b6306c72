package matching

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Every declared name gets a small id. The first maskBits ids are compared as
// bits; the rare ones beyond are looked up in a group's key, which keeps
// memory linear even if every node invents names of its own.
const maskBits = 128

type featureMask [maskBits / 64]uint64

func (m *featureMask) set(id int) { m[id/64] |= 1 << (id % 64) }

// group is the nodes that declare the same features.
type group struct {
	key string // the ids, ascending, as varints
	row int
}

func (g *group) ids() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := g.key; rest != ""; {
			id, width := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen32)]))
			if !yield(int(id)) {
				return
			}
			rest = rest[width:]
		}
	}
}

// hasAll takes ids in ascending order.
func (g *group) hasAll(ids []int) bool {
	for id := range g.ids() {
		if len(ids) == 0 {
			break
		}
		if id == ids[0] {
			ids = ids[1:]
		}
	}
	return len(ids) == 0
}

// groupRow holds what a count reads of a group, so that it scans one slice.
type groupRow struct {
	mask  featureMask
	nodes int
	group *group
}

func (r *groupRow) covers(m *featureMask) bool { return m[0]&^r.mask[0]|m[1]&^r.mask[1] == 0 }

type declaredName struct {
	name   string
	groups int
}

// groupTable counts nodes by what they declare. Its zero value is empty.
type groupTable struct {
	rows    []groupRow
	byKey   map[string]*group
	names   []declaredName // by id
	idOf    map[string]int
	freeIDs []int
}

// join counts one more node that declares these names, and returns its group.
func (t *groupTable) join(declared []string) *group {
	if t.byKey == nil {
		t.byKey, t.idOf = map[string]*group{}, map[string]int{}
	}
	ids := make([]int, 0, 32)
	for _, name := range declared {
		ids = append(ids, t.intern(name))
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	key := make([]byte, 0, 64)
	for _, id := range ids {
		key = binary.AppendUvarint(key, uint64(id))
	}

	g := t.byKey[string(key)]
	if g == nil {
		g = &group{key: string(key), row: len(t.rows)}
		row := groupRow{group: g}
		for _, id := range ids {
			t.names[id].groups++
			if id < maskBits {
				row.mask.set(id)
			}
		}
		t.byKey[g.key] = g
		t.rows = append(t.rows, row)
	}
	t.rows[g.row].nodes++
	return g
}

func (t *groupTable) intern(name string) int {
	id, known := t.idOf[name]
	if known {
		return id
	}
	if last := len(t.freeIDs) - 1; last >= 0 {
		id, t.freeIDs = t.freeIDs[last], t.freeIDs[:last]
	} else {
		id, t.names = len(t.names), append(t.names, declaredName{})
	}
	t.names[id].name, t.idOf[name] = name, id
	return id
}

// leave counts one node less, and forgets a group or a name that nothing uses.
func (t *groupTable) leave(g *group) {
	if t.rows[g.row].nodes--; t.rows[g.row].nodes > 0 {
		return
	}
	last := len(t.rows) - 1
	t.rows[last].group.row = g.row
	t.rows[g.row] = t.rows[last]
	t.rows = slices.Delete(t.rows, last, last+1)
	delete(t.byKey, g.key)
	for id := range g.ids() {
		if t.names[id].groups--; t.names[id].groups == 0 {
			delete(t.idOf, t.names[id].name)
			t.names[id].name = ""
			t.freeIDs = append(t.freeIDs, id)
		}
	}
}

func (t *groupTable) namesOf(g *group) []string {
	names := make([]string, 0, len(g.key))
	for id := range g.ids() {
		names = append(names, t.names[id].name)
	}
	return names
}

// lookup turns names into a mask and the sorted ids beyond it, which it
// appends to rare. A match is not possible if no node declares one of them.
func (t *groupTable) lookup(names []string, rare []int) (mask featureMask, _ []int, possible bool) {
	for _, name := range names {
		switch id, known := t.idOf[name]; {
		case !known:
			return mask, nil, false
		case id < maskBits:
			mask.set(id)
		default:
			rare = append(rare, id)
		}
	}
	if len(rare) > 1 {
		slices.Sort(rare)
	}
	return mask, rare, true
}

func (t *groupTable) count(names []string) int {
	mask, rare, possible := t.lookup(names, make([]int, 0, 64))
	if !possible {
		return 0
	}
	total := 0
	for i := range t.rows {
		if row := &t.rows[i]; row.covers(&mask) && (len(rare) == 0 || row.group.hasAll(rare)) {
			total += row.nodes
		}
	}
	return total
}
