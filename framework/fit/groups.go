package fit

import (
	"iter"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodefit/nodefit/internal/cow"
)

// podGroups holds the pods in groups that have something in common, such as all
// their labels. A selector is then tested once for a Deployment and not once
// for each replica, and only on the groups that the index leads to.
type podGroups[Common groupable] struct {
	groups cow.Map[string, podGroup[Common]]
	index  cow.Index[indexEntry, string]
}

type podGroup[Common groupable] struct {
	common Common
	pods   cow.Set[*pod]
}

// groupable is what the pods of a group have in common.
type groupable interface {
	groupID() string
	// indexEntries returns the entries under which the group is to be found.
	indexEntries() []indexEntry
}

// groupKey is embedded in a groupable. Equal values have equal IDs.
type groupKey struct{ id string }

func (k *groupKey) groupID() string { return k.id }

// indexEntry is a namespace, a label, both or neither.
type indexEntry struct {
	namespace string
	label
}

// join adds a pod to its group, and returns the group's own copy of common.
func (g *podGroups[Common]) join(owner *cow.Owner, common Common, p *pod) Common {
	group, exists := g.groups.Lookup(common.groupID())
	if !exists {
		group.common = common
		g.markIndex(owner, common, true)
	}
	group.pods.Set(owner, p, struct{}{})
	g.groups.Set(owner, group.common.groupID(), group)
	return group.common
}

func (g *podGroups[Common]) leave(owner *cow.Owner, common Common, p *pod) {
	group := g.groups.Get(common.groupID())
	group.pods.Delete(owner, p)
	g.groups.SetOrDelete(owner, common.groupID(), group, group.pods.Len() > 0)
	if group.pods.Len() == 0 {
		g.markIndex(owner, common, false)
	}
}

func (g *podGroups[Common]) markIndex(owner *cow.Owner, common Common, present bool) {
	for _, entry := range common.indexEntries() {
		g.index.Mark(owner, entry, common.groupID(), present)
	}
}

// under yields the groups that are listed under any of the entries.
func (g *podGroups[Common]) under(entries []indexEntry) iter.Seq[podGroup[Common]] {
	return func(yield func(podGroup[Common]) bool) {
		for _, entry := range entries {
			for id := range g.index.Get(entry).Keys() {
				if !yield(g.groups.Get(id)) {
					return
				}
			}
		}
	}
}

// requiredValues returns the distinct values of which a requirement demands one, or nil.
func requiredValues(r *labels.Requirement) []string {
	if r.Operator() != selection.In && r.Operator() != selection.Equals {
		return nil
	}
	values := r.ValuesUnsorted()
	slices.Sort(values)
	return slices.Compact(values)
}

// candidates yields, once each, the groups that a selector may match, among
// others. Nil namespaces stand for all of them.
func (s *state) candidates(selector labels.Selector, namespaces []string) iter.Seq[podGroup[*podLabels]] {
	var narrowest []indexEntry
	fewest := math.MaxInt
	consider := func(values []string, entryOf func(string) indexEntry) {
		entries, groups := make([]indexEntry, len(values)), 0
		for i, value := range values {
			entries[i] = entryOf(value)
			groups += s.podsByLabels.index.Get(entries[i]).Len()
		}
		if len(entries) > 0 && groups < fewest {
			narrowest, fewest = entries, groups
		}
	}
	consider(namespaces, func(namespace string) indexEntry { return indexEntry{namespace: namespace} })
	requirements, selects := selector.Requirements()
	for _, r := range requirements {
		consider(requiredValues(&r), func(value string) indexEntry { return indexEntry{label: label{r.Key(), value}} })
	}
	if narrowest != nil || !selects {
		return s.podsByLabels.under(narrowest)
	}
	return func(yield func(podGroup[*podLabels]) bool) {
		for _, group := range s.podsByLabels.groups.All() {
			if !yield(group) {
				return
			}
		}
	}
}
