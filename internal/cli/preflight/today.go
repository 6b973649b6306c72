package preflight

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/cli"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// checkToday compares what is needed with what the nodes declare now.
func (c *cluster) checkToday() {
	fleet := c.index(func(_ string, n *node) matching.Set { return n.declared })
	newest := c.opts.release
	if versions := c.kubeletVersions(); len(versions) > 0 {
		newest = slices.MaxFunc(versions, release.Version.Compare)
	}
	unmet := 0
	for _, n := range c.needy {
		findings := n.each
		switch {
		case len(c.nodes) == 0:
		case n.nodeName == "":
			findings = c.checkAgainstFleet(n, fleet, newest)
		default:
			findings = c.checkAgainstNode(n)
		}
		if c.report.Add(findings...); slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error }) {
			unmet++
		}
	}
	workloads := fmt.Sprintf("%s: %d with needs", text.Count(c.plain+len(c.needy), "workload"), len(c.needy))
	if len(c.nodes) == 0 {
		c.report.Note("Read no nodes, so needs are listed and not checked. Read %s.", workloads)
	} else {
		c.report.Note("Checked %s and %s, %d of them unmet.", text.Count(len(c.nodes), "node"), workloads, unmet)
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

func (c *cluster) checkAgainstNode(n needs) (findings []report.Finding) {
	host := c.nodes[n.nodeName]
	for _, f := range n.each {
		switch f.Node = n.nodeName; {
		case host == nil:
			f.Severity, f.Reason, f.Problem, f.Remedy = report.Warning, report.NodeNotFound, "is not in the input, so this was not checked", "include that node"
		case !host.declared.Has(f.Feature):
			f.Severity, f.Reason = report.Error, report.MissingFeature
			f.Problem, f.Remedy = "does not declare it", cli.LikelyRemedy(c.fw, f.Feature, cmp.Or(host.kubelet, c.opts.release))
		case c.opts.all:
			f.Problem = "declares it"
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

func (c *cluster) checkAgainstFleet(n needs, fleet *matching.Index, newest release.Version) (findings []report.Finding) {
	summary := fleet.Summarize(n.features)
	for _, f := range n.each {
		switch {
		case isToBlame(summary, f.Feature):
			f.Severity, f.Reason, f.Problem, f.Remedy = report.Error, report.MissingFeature, summary.String(), cli.LikelyRemedy(c.fw, f.Feature, newest)
		case c.opts.all:
			f.Problem = "fits " + summary.String()
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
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
