package kubeletconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/release"
)

const (
	betaOSLabel   = "beta.kubernetes.io/os"
	betaArchLabel = "beta.kubernetes.io/arch"

	uninitializedTaint     = "node.cloudprovider.kubernetes.io/uninitialized"
	attachDetachAnnotation = "volumes.kubernetes.io/controller-managed-attach-detach"
)

// Registration is what a kubelet that starts would tell the API server, on a machine
// of any size. It is immutable. To have the Node's declared features too, use
// Predict or a Predictor in framework/kubelet, which are built on this. Share it by its
// pointer, and compare or store the Nodes that it gives.
type Registration struct {
	settings *resolved
	kept     reservations
	template corev1.Node
}

// Registration judges the configuration once, for as many machines as follow. It fails if a kubelet
// of release v would not start, or if the configuration is partial, since the Node would then be a guess.
func (c *Config) Registration(v release.Version, opts ...Option) (*Registration, error) {
	settings, err := c.started(v, opts)
	if err != nil {
		return nil, err
	}
	if settings.isPartial() {
		return nil, errors.New("these are only a part of the kubelet's settings, so its Node is not known; " +
			"give the rest as well, such as the /configz of a node from the same installer")
	}
	return &Registration{settings, settings.reservations(), settings.nodeTemplate()}, nil
}

var errZeroRegistration = errors.New("the Registration is zero; get one from Config.Registration")

// NodeConfiguration returns what feature discovery needs to know of the kubelet.
func (r *Registration) NodeConfiguration() features.NodeConfiguration {
	if r == nil || r.settings == nil {
		return features.NodeConfiguration{}
	}
	return r.settings.nodeConfiguration()
}

// Node returns the kubelet's Node on a machine, without declared features. An empty name stands for
// that of --hostname-override, or else "predicted". A nil capacity stands for that of [OnMachine];
// without either, the Node has no resources. Node fails if the reservations do not fit the machine.
func (r *Registration) Node(name string, capacity corev1.ResourceList) (*corev1.Node, error) {
	if r == nil || r.settings == nil {
		return nil, errZeroRegistration
	}
	node := r.template.DeepCopy()
	node.Name = cmp.Or(name, node.Name)
	if _, given := node.Labels[corev1.LabelHostname]; !given {
		node.Labels[corev1.LabelHostname] = node.Name
	}
	if capacity == nil {
		capacity = r.settings.host.capacity
	}
	if capacity == nil {
		return node, nil
	}
	run := checker{r.settings, &report{rule: ruleMachine}}
	run.fitsMachine(r.kept, capacity)
	if err := wouldNotStart(r.settings.version, run.findings(r.settings)); err != nil {
		return nil, err
	}
	node.Status.Capacity, node.Status.Allocatable = r.settings.nodeResources(r.kept, capacity)
	return node, nil
}

// nodeTemplate has all of the Node that does not depend on the machine's name and size.
func (r *resolved) nodeTemplate() (node corev1.Node) {
	node.Name = cmp.Or(strings.ToLower(strings.TrimSpace(r.flags.own["hostname-override"])), "predicted")
	if r.host.runtimeStatus != nil {
		r.host.runtimeStatus.DeepCopyInto(&node.Status)
	}
	info := &node.Status.NodeInfo
	info.KubeletVersion, info.OperatingSystem, info.Architecture = "v"+r.version.String()+".0", string(corev1.Linux), r.host.architecture
	if r.host.windows {
		info.OperatingSystem = string(corev1.Windows)
	}

	node.Labels = map[string]string{}
	for key, value := range r.flags.labels {
		node.Labels[key] = fmt.Sprint(value)
	}
	// The kubelet keeps the stable labels true, whatever the flag says.
	node.Labels[corev1.LabelOSStable], node.Labels[corev1.LabelArchStable] = info.OperatingSystem, info.Architecture
	for beta, value := range map[string]string{betaOSLabel: info.OperatingSystem, betaArchLabel: info.Architecture} {
		if _, given := node.Labels[beta]; !given {
			node.Labels[beta] = value
		}
	}
	if *r.EnableControllerAttachDetach {
		node.Annotations = map[string]string{attachDetachAnnotation: "true"}
	}

	node.Spec.ProviderID, node.Spec.Taints = r.ProviderID, slices.Clone(r.RegisterWithTaints)
	if _, given := r.flags.own["register-schedulable"]; given && !r.flags.isOn("register-schedulable") {
		node.Spec.Unschedulable = true
		cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
		if !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&cordon) }) {
			node.Spec.Taints = append(node.Spec.Taints, cordon)
		}
	}
	if r.flags.own["cloud-provider"] == "external" {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: uninitializedTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule})
	}
	return node
}
