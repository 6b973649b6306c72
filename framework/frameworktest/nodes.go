// Package frameworktest keeps a test of pods and nodes to a few lines.
//
// [Node] and [Pod] build inputs that go together, and [AssertWorks] and
// [AssertRefused] judge the whole fit. For declared features alone there are
// [PodNeeding], [UpdateNeeding], [AssertFits] and their like; [FakeDescriptor] and
// [FakePod] stand in for a feature, and [CheckDescriptor] holds a descriptor to
// the framework's contract. An assertion fails with the explanation, and a
// builder that cannot do as asked ends the test.
package frameworktest

import (
	"cmp"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/release"
)

// NodeOption adjusts the node that [Node] builds.
type NodeOption func(*nodeOptions)

type nodeOptions struct {
	fw          *framework.Framework
	gates       map[string]bool
	runtime     map[features.Capability]bool
	name        string
	labels      map[string]string
	taints      []corev1.Taint
	allocatable map[corev1.ResourceName]string
}

// WithName names the node. The default is like node-1.37.
func WithName(name string) NodeOption { return func(o *nodeOptions) { o.name = name } }

// WithLabels adds labels, or replaces those for the host name, the OS and the architecture.
func WithLabels(labels map[string]string) NodeOption {
	return func(o *nodeOptions) { maps.Copy(o.labels, labels) }
}

// WithTaints adds taints.
func WithTaints(taints ...corev1.Taint) NodeOption {
	return func(o *nodeOptions) { o.taints = append(o.taints, taints...) }
}

// WithAllocatable sets how much of a resource the node offers, such as "16Gi" of memory.
func WithAllocatable(name corev1.ResourceName, amount string) NodeOption {
	return func(o *nodeOptions) { o.allocatable[name] = amount }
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
// register: Linux on amd64, with 4 CPUs, 16Gi of memory, 100Gi of ephemeral
// storage and room for 110 pods. Gates that such a kubelet would refuse end the test.
func Node(tb testing.TB, version string, opts ...NodeOption) *corev1.Node {
	tb.Helper()
	o := nodeOptions{fw: framework.Default(), gates: map[string]bool{}, runtime: map[features.Capability]bool{}, labels: map[string]string{}}
	o.allocatable = map[corev1.ResourceName]string{"cpu": "4", "memory": "16Gi", "ephemeral-storage": "100Gi", "pods": "110"}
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

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(o.name, "node-"+v.String())}}
	node.Labels = map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.Copy(node.Labels, o.labels)
	node.Spec.Taints = o.taints
	node.Status.Capacity, node.Status.Allocatable = amounts(tb, o.allocatable), amounts(tb, o.allocatable)
	node.Status.NodeInfo.OperatingSystem, node.Status.NodeInfo.Architecture = node.Labels[corev1.LabelOSStable], node.Labels[corev1.LabelArchStable]
	node.Status.NodeInfo.KubeletVersion = "v" + v.String() + ".0"
	must(tb, o.fw.FillNode(node, features.NodeConfiguration{Version: v, FeatureGates: release.Gates(v, o.gates), Runtime: o.runtime}))
	return node
}

func amounts(tb testing.TB, written map[corev1.ResourceName]string) corev1.ResourceList {
	tb.Helper()
	list := corev1.ResourceList{}
	for name, amount := range written {
		parsed, err := decode.Quantity(amount)
		must(tb, err)
		list[name] = parsed
	}
	return list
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
