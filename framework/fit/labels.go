package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodefit/nodefit/internal/cow"
)

type label struct{ key, value string }

// labelList is labels sorted by key, which takes a fraction of a map's memory.
// It is a [labels.Labels].
type labelList []label

func newLabelList(from map[string]string) labelList {
	list := make(labelList, 0, len(from))
	for key, value := range from {
		list = append(list, label{key, value})
	}
	slices.SortFunc(list, func(a, b label) int { return strings.Compare(a.key, b.key) })
	return list
}

func (l labelList) Lookup(key string) (value string, exists bool) {
	i, exists := slices.BinarySearchFunc(l, key, func(have label, key string) int { return strings.Compare(have.key, key) })
	if exists {
		value = l[i].value
	}
	return value, exists
}

func (l labelList) Has(key string) bool {
	_, exists := l.Lookup(key)
	return exists
}

func (l labelList) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// describe writes "zone=a", or "no label zone".
func (l labelList) describe(key string) string {
	if value, exists := l.Lookup(key); exists {
		return key + "=" + value
	}
	return "no label " + key
}

// labelValues indexes the nodes that have one label key.
type labelValues struct {
	all     storedNodeSet
	byValue cow.Map[string, storedNodeSet]
}

// markLabels adds a node to the label index, or removes it.
func (s *state) markLabels(n *node, present bool) {
	for _, l := range n.labels {
		values := s.nodesByLabel.Get(l.key)
		nodes := values.byValue.Get(l.value)
		nodes.mark(s.owner, n.slot, present)
		values.all.mark(s.owner, n.slot, present)
		values.byValue.SetOrDelete(s.owner, l.value, nodes, nodes.size > 0)
		s.nodesByLabel.SetOrDelete(s.owner, l.key, values, values.all.size > 0)
	}
}

// nodesWith returns the nodes that have a label key, with any value.
func (s *state) nodesWith(key string) nodeSet {
	return s.noNodes().addStored(s.nodesByLabel.Get(key).all)
}

// nodesMatching answers a requirement for every node at once, from the index.
func (s *state) nodesMatching(r *labels.Requirement) nodeSet {
	matching, values := s.noNodes(), s.nodesByLabel.Get(r.Key())
	switch r.Operator() {
	case selection.Exists, selection.DoesNotExist:
		matching.addStored(values.all)
	case selection.GreaterThan, selection.LessThan:
		for value, nodes := range values.byValue.All() {
			if r.Matches(labelList{{r.Key(), value}}) {
				matching.addStored(nodes)
			}
		}
	default:
		for _, value := range r.ValuesUnsorted() {
			matching.addStored(values.byValue.Get(value))
		}
	}
	if r.Operator() == selection.NotIn || r.Operator() == selection.DoesNotExist {
		return s.allNodes().removeAll(matching)
	}
	return matching
}

// namespaceLabels adds the label that the API server gives every namespace.
func namespaceLabels(namespace *corev1.Namespace, _ []byte) labelList {
	return newLabelList(labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name}))
}
