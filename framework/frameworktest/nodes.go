// Package frameworktest keeps a test of declared features to a few lines.
//
// [Node], [PodNeeding] and [UpdateNeeding] build inputs. [FakeDescriptor] and
// [FakePod] stand in for a feature. The Assert functions fail with the
// explanation, and [CheckDescriptor] holds a descriptor to the framework's
// contract. A builder that cannot do as asked ends the test.
package frameworktest

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/release"
)

// NodeOption adjusts the node that [Node] builds.
type NodeOption func(*nodeOptions)

type nodeOptions struct {
	fw      *framework.Framework
	gates   map[string]bool
	runtime map[features.Capability]bool
}

// WithFramework discovers with fw, and not with the built-in features.
func WithFramework(fw *framework.Framework) NodeOption { return func(o *nodeOptions) { o.fw = fw } }

// WithGates sets feature gates. A descriptor's own gates may be among them.
func WithGates(gates map[string]bool) NodeOption {
	return func(o *nodeOptions) { maps.Copy(o.gates, gates) }
}

// WithRuntime gives the node's container runtime these capabilities.
func WithRuntime(capabilities ...features.Capability) NodeOption {
	return func(o *nodeOptions) {
		for _, capability := range capabilities {
			o.runtime[capability] = true
		}
	}
}

// Node returns the node that a kubelet of this version, such as "1.37", would
// register. Gates that such a kubelet would refuse end the test.
func Node(tb testing.TB, version string, opts ...NodeOption) *corev1.Node {
	tb.Helper()
	o := nodeOptions{fw: framework.Default(), gates: map[string]bool{}, runtime: map[features.Capability]bool{}}
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	v := parse(tb, version)

	kubernetesGates := maps.Clone(o.gates)
	for _, d := range o.fw.Descriptors() {
		for _, gate := range gatesOf(d) {
			if !isKubernetesGate(gate) {
				delete(kubernetesGates, gate)
			}
		}
	}
	must(tb, release.Gates(v, kubernetesGates).Validate())

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-" + v.String()}}
	node.Status.NodeInfo.KubeletVersion = "v" + v.String() + ".0"
	must(tb, o.fw.FillNode(node, features.NodeConfiguration{Version: v, FeatureGates: release.Gates(v, o.gates), Runtime: o.runtime}))
	return node
}

func gatesOf(d features.Descriptor) []string {
	gates := d.Gates
	for _, need := range d.StaticConfig {
		gates = append(gates, need.Gates...)
	}
	return gates
}

func isKubernetesGate(name string) bool {
	for _, v := range release.Known() {
		if _, known := release.LookupGate(v, name); known {
			return true
		}
	}
	return false
}

func parse(tb testing.TB, version string) release.Version {
	tb.Helper()
	v, err := release.Parse(version)
	must(tb, err)
	return v
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("frameworktest: %v", err)
	}
}
