package main

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

const (
	reasonMissingFeature = "MissingFeature"
	reasonNeedsFeature   = "NeedsFeature"
)

// about starts a finding on one requirement.
func (n needs) about(r framework.Requirement, severity, reason string) finding {
	return finding{Severity: severity, Reason: reason, Object: n.object, owner: n.owner, Feature: r.Feature, Path: r.Paths[0], morePaths: r.Paths[1:]}
}

// checkToday compares what is needed with what the nodes declare now.
func (c *cluster) checkToday() {
	fleet := c.index(func(_ string, n *node) matching.Set { return n.declared })
	newest := c.opts.release
	if versions := c.kubeletVersions(); len(versions) > 0 {
		newest = slices.MaxFunc(versions, release.Version.Compare)
	}
	unmet := 0
	for _, n := range c.needy {
		errorsBefore := c.report.count(severityError)
		switch {
		case len(c.nodes) == 0:
			for _, r := range n.requirements {
				c.report.add(n.about(r, severityInfo, reasonNeedsFeature))
			}
		case n.nodeName == "":
			c.checkAgainstFleet(n, fleet, newest)
		default:
			c.checkAgainstNode(n)
		}
		if c.report.count(severityError) > errorsBefore {
			unmet++
		}
	}
	workloads := fmt.Sprintf("%s: %d with needs", text.Count(c.plain+len(c.needy), "workload"), len(c.needy))
	if len(c.nodes) == 0 {
		c.report.note("Read no nodes, so needs are listed and not checked. Read %s.", workloads)
	} else {
		c.report.note("Checked %s and %s, %d of them unmet.", text.Count(len(c.nodes), "node"), workloads, unmet)
	}
}

func (c *cluster) index(declared func(name string, n *node) matching.Set) *matching.Index {
	index := matching.NewIndex()
	for name, n := range c.nodes {
		index.Upsert(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{DeclaredFeatures: declared(name, n).Names()}})
	}
	return index
}

func (c *cluster) kubeletVersions() (versions []release.Version) {
	for _, n := range c.nodes {
		if n.kubelet.IsValid() {
			versions = append(versions, n.kubelet)
		}
	}
	return versions
}

func (c *cluster) checkAgainstNode(n needs) {
	host := c.nodes[n.nodeName]
	for _, r := range n.requirements {
		var f finding
		switch {
		case host == nil:
			f = n.about(r, severityWarning, "NodeNotFound")
			f.problem, f.remedy = "is not in the input, so this was not checked", "include that node"
		case !host.declared.Has(r.Feature):
			f = n.about(r, severityError, reasonMissingFeature)
			f.problem, f.remedy = "does not declare it", c.likelyRemedy(r.Feature, host.kubelet)
		case c.opts.all:
			f = n.about(r, severityInfo, reasonNeedsFeature)
			f.problem = "declares it"
		default:
			continue
		}
		f.node = n.nodeName
		c.report.add(f)
	}
}

func (c *cluster) checkAgainstFleet(n needs, fleet *matching.Index, newest release.Version) {
	summary := fleet.Summarize(n.requirements.Features())
	for _, r := range n.requirements {
		if isToBlame(summary, r.Feature) {
			f := n.about(r, severityError, reasonMissingFeature)
			f.problem, f.remedy = summary.String(), c.likelyRemedy(r.Feature, newest)
			c.report.add(f)
		} else if c.opts.all {
			f := n.about(r, severityInfo, reasonNeedsFeature)
			f.problem = "fits " + summary.String()
			c.report.add(f)
		}
	}
}

// isToBlame reports whether a feature is why no node matches: all nodes lack
// it, or some do and no feature is missing from all.
func isToBlame(summary matching.Summary, feature string) bool {
	lacking, most := 0, 0
	for _, shortfall := range summary.Shortfalls {
		if most = max(most, shortfall.Nodes); shortfall.Feature == feature {
			lacking = shortfall.Nodes
		}
	}
	return summary.Matching == 0 && lacking > 0 && (lacking == summary.Total || most < summary.Total)
}

// likelyRemedy assumes default gates, since a Node does not show its own.
func (c *cluster) likelyRemedy(feature string, kubelet release.Version) string {
	if !kubelet.IsValid() {
		kubelet = c.opts.release
	}
	explanation, err := c.fw.ExplainNode(matching.NewSet(feature), features.NodeConfiguration{Version: kubelet})
	if err == nil && !explanation.IsMatch() {
		return explanation.Missing[0].Remedy()
	}
	d, _ := c.fw.Lookup(feature)
	return fmt.Sprintf("a default %s kubelet declares it; use one, and leave NodeDeclaredFeatures and %s on", kubelet, strings.Join(d.Gates, ", "))
}
