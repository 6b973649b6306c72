package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/internal/cli/report"
)

type upgradeResult struct {
	Changes []nodeChange `json:"changes"`
}

// nodeChange is what happens to each of some nodes.
type nodeChange struct {
	Nodes   []string `json:"nodes"`
	Kubelet change   `json:"kubelet"`
	Gained  []string `json:"featuresGained"`
	Lost    []string `json:"featuresLost"`
	// Allocatable has only the resources that change.
	Allocatable map[corev1.ResourceName]change `json:"allocatable"`
}

type change struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func changeOf(before, after *node) nodeChange {
	had, has := sets.New(before.declared.Names()...), sets.New(after.declared.Names()...)
	c := nodeChange{Nodes: []string{before.Name}, Kubelet: change{"unknown", after.kubelet.String()},
		Gained: sets.List(has.Difference(had)), Lost: sets.List(had.Difference(has)), Allocatable: map[corev1.ResourceName]change{}}
	if before.kubelet.IsValid() {
		c.Kubelet.Before = before.kubelet.String()
	}
	for name := range sets.KeySet(before.Status.Allocatable).Union(sets.KeySet(after.Status.Allocatable)) {
		if was, is := before.Status.Allocatable[name], after.Status.Allocatable[name]; !was.Equal(is) {
			c.Allocatable[name] = change{was.String(), is.String()}
		}
	}
	return c
}

func foldChanges(changes []nodeChange) upgradeResult {
	result := upgradeResult{Changes: []nodeChange{}}
	for _, alike := range groupBy(changes, func(c nodeChange) string { return fmt.Sprint(c.Kubelet, c.Gained, c.Lost, c.Allocatable) }) {
		for _, other := range alike[1:] {
			alike[0].Nodes = append(alike[0].Nodes, other.Nodes...)
		}
		result.Changes = append(result.Changes, alike[0])
	}
	return result
}

func (r upgradeResult) Print(p *report.Printer) {
	for _, c := range r.Changes {
		p.Cells(report.Cell{Text: report.Some(c.Nodes, 4), Style: report.Bold}, report.Cell{Text: ": from kubelet " + c.Kubelet.Before + " to " + c.Kubelet.After})
		var amounts []string
		for _, name := range slices.Sorted(maps.Keys(c.Allocatable)) {
			amounts = append(amounts, fmt.Sprintf("%s from %s to %s", name, c.Allocatable[name].Before, c.Allocatable[name].After))
		}
		p.Detail("gains", cmp.Or(strings.Join(c.Gained, ", "), "no feature"))
		p.Detail("loses", cmp.Or(strings.Join(c.Lost, ", "), "no feature"))
		p.Detail("offers", strings.Join(amounts, ", "))
		p.Cells()
	}
}
