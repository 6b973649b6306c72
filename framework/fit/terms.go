package fit

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

// affinityTerm is a parsed term of required pod affinity or anti-affinity.
type affinityTerm struct {
	groupKey
	topologyKey string
	selector    labels.Selector
	namespaces  []string // sorted
	// namespaceSelector adds to namespaces. It is nil if the term has none.
	namespaceSelector labels.Selector
}

const requiredField = "requiredDuringSchedulingIgnoredDuringExecution"

var (
	affinityPath     = specPath("affinity", "podAffinity", requiredField)
	antiAffinityPath = specPath("affinity", "podAntiAffinity", requiredField)
)

func affinityOf(from *corev1.Pod) ([]*affinityTerm, error) {
	if a := from.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return newAffinityTerms(from, a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, affinityPath)
	}
	return nil, nil
}

func antiAffinityOf(from *corev1.Pod) ([]*affinityTerm, error) {
	if a := from.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return newAffinityTerms(from, a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, antiAffinityPath)
	}
	return nil, nil
}

func newAffinityTerms(owner *corev1.Pod, from []corev1.PodAffinityTerm, path *field.Path) (terms []*affinityTerm, err error) {
	for i, written := range from {
		term := &affinityTerm{topologyKey: written.TopologyKey, namespaces: slices.Compact(slices.Sorted(slices.Values(written.Namespaces)))}
		if term.selector, err = parseSelector(written.LabelSelector, path.Index(i).Child("labelSelector")); err != nil {
			return nil, err
		}
		if written.NamespaceSelector != nil {
			if term.namespaceSelector, err = parseSelector(written.NamespaceSelector, path.Index(i).Child("namespaceSelector")); err != nil {
				return nil, err
			}
		} else if len(term.namespaces) == 0 {
			term.namespaces = []string{keyOf(owner).Namespace}
		}
		written.Namespaces = term.namespaces
		id, _ := json.Marshal(written) // A term holds only strings.
		term.id = string(id)
		terms = append(terms, term)
	}
	return terms, nil
}

func parseSelector(from *metav1.LabelSelector, path *field.Path) (labels.Selector, error) {
	selector, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid label selector: %s", path, text.Printable(err.Error()))
	}
	return selector, nil
}

// indexEntries lists the term under one thing that every pod that it selects has.
func (t *affinityTerm) indexEntries() (entries []indexEntry) {
	var anchor indexEntry
	if len(t.namespaces) == 1 && t.namespaceSelector == nil {
		anchor.namespace = t.namespaces[0]
	}
	requirements, _ := t.selector.Requirements()
	for _, r := range requirements {
		for _, value := range requiredValues(&r) {
			entries = append(entries, indexEntry{anchor.namespace, label{r.Key(), value}})
		}
		if entries != nil {
			return entries
		}
	}
	return []indexEntry{anchor}
}

// termsThatMaySelect yields the anti-affinity terms of bound pods that may select a pod, among others.
func (s *state) termsThatMaySelect(p *podLabels) iter.Seq[podGroup[*affinityTerm]] {
	entries := []indexEntry{{}, {namespace: p.namespace}}
	for _, pair := range p.labels {
		entries = append(entries, indexEntry{label: pair}, indexEntry{p.namespace, pair})
	}
	return s.podsByTerm.under(entries)
}

// possibleNamespaces returns the namespaces that the term looks at, or nil if it may be any.
func (t *affinityTerm) possibleNamespaces() []string {
	if t.namespaceSelector != nil {
		return nil
	}
	return t.namespaces
}

// selects says whether a term selects a pod. The answer is Unknown if that
// depends on the labels of a Namespace that was not given.
func (s *state) selects(t *affinityTerm, p *podLabels) Answer {
	if !t.selector.Matches(&p.labels) {
		return No
	}
	if _, listed := slices.BinarySearch(t.namespaces, p.namespace); listed {
		return Yes
	}
	if t.namespaceSelector == nil {
		return No
	}
	known, given := s.namespaces.Lookup(p.namespace)
	if !given {
		known = labelList{{corev1.LabelMetadataName, p.namespace}}
	}
	answer := Yes
	requirements, _ := t.namespaceSelector.Requirements()
	for _, r := range requirements {
		if !given && !known.Has(r.Key()) {
			answer = Unknown
		} else if !r.Matches(known) {
			return No
		}
	}
	return answer
}
