package frameworktest

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// AssertNeeds fails unless the pod needs exactly these features in a release
// such as "1.37". In every assertion a nil framework is the default one.
func AssertNeeds(tb testing.TB, fw *framework.Framework, version string, pod inference.PodInfo, want ...string) {
	tb.Helper()
	required, err := orDefault(fw).ExplainPod(pod, parse(tb, version))
	must(tb, err)
	if !required.Features().Equal(matching.NewSet(want...)) {
		tb.Errorf("in %s the pod needs %v, want %v", version, required, matching.NewSet(want...))
	}
}

// AssertUpdateNeeds is [AssertNeeds] for an update.
func AssertUpdateNeeds(tb testing.TB, fw *framework.Framework, version string, oldPod, newPod inference.PodInfo, want ...string) {
	tb.Helper()
	required, err := orDefault(fw).ExplainUpdate(oldPod, newPod, parse(tb, version))
	must(tb, err)
	if !required.Features().Equal(matching.NewSet(want...)) {
		tb.Errorf("in %s the update needs %v, want %v", version, required, matching.NewSet(want...))
	}
}

// AssertFits fails unless the node declares all that the pod needs, as a
// control plane of that release sees it.
func AssertFits(tb testing.TB, fw *framework.Framework, version string, pod inference.PodInfo, node *corev1.Node) {
	tb.Helper()
	AssertLacks(tb, fw, version, pod, node)
}

// AssertLacks fails unless these are exactly the features that the pod needs and the node does not declare.
func AssertLacks(tb testing.TB, fw *framework.Framework, version string, pod inference.PodInfo, node *corev1.Node, want ...string) {
	tb.Helper()
	fw = orDefault(fw)
	required, err := fw.ExplainPod(pod, parse(tb, version))
	must(tb, err)
	result, err := fw.MatchNode(required.Features(), node)
	must(tb, err)
	lacking := matching.NewSet(result.UnsatisfiedRequirements()...)
	if lacking.Equal(matching.NewSet(want...)) {
		return
	}
	var report strings.Builder
	fmt.Fprintf(&report, "node %q lacks %v, want %v\nthe pod needs %v\nthe node declares %v",
		node.Name, lacking, matching.NewSet(want...), required, node.Status.DeclaredFeatures)
	if kubelet, err := release.Parse(node.Status.NodeInfo.KubeletVersion); err == nil {
		if explanation, err := fw.ExplainNode(lacking, features.NodeConfiguration{Version: kubelet}); err == nil && !explanation.IsMatch() {
			fmt.Fprintf(&report, "\non a default %s kubelet:\n%s", kubelet, explanation)
		}
	}
	tb.Errorf("%s", &report)
}

func orDefault(fw *framework.Framework) *framework.Framework {
	if fw == nil {
		return framework.Default()
	}
	return fw
}
