package kubelet

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// Restart is what becomes of an existing Node when its kubelet is replaced in place.
// Compare it with equality.Semantic.DeepEqual.
type Restart struct {
	// Node has the new version, features and allocatable resources. Its labels,
	// taints and extended resources stay, since a kubelet sets those only when it registers.
	Node *corev1.Node `json:"node"`
	// Lost has the features that the Node declares and the new kubelet lacks, with the reasons.
	Lost []framework.MissingFeature `json:"lost,omitempty"`
	// LeavesStaleFeatures is true if the new kubelet does not write status.declaredFeatures.
	// The real Node then keeps its old list, unlike Node above, and the scheduler goes on trusting it.
	LeavesStaleFeatures bool `json:"leavesStaleFeatures,omitempty"`
}

// PredictRestart is [Predict] for an upgrade or a rollback of an existing node. The machine, its
// operating system and its container runtime are those of the Node; an option such as
// [kubeletconfig.WithRuntime] adds to them. It fails if the new kubelet would not start there.
//
// With a nil or a partial config the reservations are not known, so the allocatable resources
// are left as they are, and the settings that are missing are taken to be the defaults.
func PredictRestart(fw *framework.Framework, node *corev1.Node, config *kubeletconfig.Config, v release.Version, opts ...kubeletconfig.Option) (Restart, error) {
	if node == nil {
		return Restart{}, errors.New("the node is nil")
	}
	if fw == nil {
		fw = framework.Default()
	}
	if config == nil {
		config, _ = kubeletconfig.FromOverlays(nil) // With no overlay there is nothing that could fail.
	}
	opts = slices.Concat(hostOf(node), opts, []kubeletconfig.Option{kubeletconfig.WithRuntimeOf(node)})
	cfg, err := config.NodeConfiguration(v, opts...)
	if err != nil {
		return Restart{}, err
	}
	k, err := New(fw, cfg)
	if err != nil {
		return Restart{}, err
	}
	after := node.DeepCopy()
	after.Status.NodeInfo.KubeletVersion = "v" + v.String() + ".0"
	k.SetNodeStatus(after)
	if !config.IsPartial() && len(node.Status.Capacity) > 0 {
		predicted, err := Predict(fw, config, v, opts...)
		if err != nil {
			return Restart{}, err
		}
		takeResources(&after.Status, &predicted.Status)
	}
	lost, err := fw.ExplainNode(matching.NewSet(node.Status.DeclaredFeatures...), cfg)
	return Restart{after, lost.Missing, !k.checks && len(node.Status.DeclaredFeatures) > 0}, err
}

func hostOf(node *corev1.Node) (opts []kubeletconfig.Option) {
	if cmp.Or(node.Status.NodeInfo.OperatingSystem, node.Labels[corev1.LabelOSStable]) == string(corev1.Windows) {
		opts = append(opts, kubeletconfig.OnWindows())
	}
	if architecture := node.Status.NodeInfo.Architecture; architecture != "" {
		opts = append(opts, kubeletconfig.OnArchitecture(architecture))
	}
	if len(node.Status.Capacity) > 0 {
		opts = append(opts, kubeletconfig.OnMachine(node.Status.Capacity))
	}
	return opts
}

// takeResources copies the amounts that follow from a kubelet's settings. A device plugin reports the others.
func takeResources(into, from *corev1.NodeStatus) {
	if into.Allocatable == nil {
		into.Allocatable = into.Capacity.DeepCopy()
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods} {
		if allocatable, reported := from.Allocatable[name]; reported {
			into.Capacity[name], into.Allocatable[name] = from.Capacity[name], allocatable
		} else {
			delete(into.Capacity, name)
			delete(into.Allocatable, name)
		}
	}
}
