package fit

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// traits is what the checks read of a Node, beside its name, its labels and its
// resources. The nodes of a pool have the same traits, so a survey runs such a
// check once for all of them. The fields are exported to make a key with JSON.
type traits struct {
	Taints   []corev1.Taint
	Cordoned bool
	Declared matching.Set
	Pressure []corev1.NodeConditionType

	// These are zero where the Node does not show them.
	Kubelet release.Version
	OS      string
	Kernel  string

	// RuntimeSeen is true if the Node names its container runtime. Only then does
	// the absence of a runtime capability mean that the runtime lacks it; a Node
	// that was written as a template is silent about all of them.
	RuntimeSeen  bool
	StrictGroups *bool
	Handlers     map[string]corev1.NodeRuntimeHandlerFeatures
}

var pressureConditions = []corev1.NodeConditionType{corev1.NodeDiskPressure, corev1.NodeMemoryPressure, corev1.NodePIDPressure}

func traitsOf(from *corev1.Node) traits {
	info := &from.Status.NodeInfo
	t := traits{
		Cordoned:    from.Spec.Unschedulable,
		Declared:    matching.NewSet(from.Status.DeclaredFeatures...),
		OS:          cmp.Or(info.OperatingSystem, from.Labels[corev1.LabelOSStable]),
		Kernel:      info.KernelVersion,
		RuntimeSeen: info.ContainerRuntimeVersion != "",
		Handlers:    map[string]corev1.NodeRuntimeHandlerFeatures{},
	}
	t.Kubelet, _ = release.Parse(info.KubeletVersion) // An unreadable version is one that the Node does not show.
	for _, taint := range from.Spec.Taints {
		t.Taints = append(t.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	for _, condition := range from.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && slices.Contains(pressureConditions, condition.Type) {
			t.Pressure = append(t.Pressure, condition.Type)
		}
	}
	if from.Status.Features != nil {
		t.StrictGroups = from.Status.Features.DeepCopy().SupplementalGroupsPolicy
	}
	for _, handler := range from.Status.RuntimeHandlers {
		t.Handlers[handler.Name] = ptr.Deref(handler.Features.DeepCopy(), corev1.NodeRuntimeHandlerFeatures{})
	}
	return t
}

// profile is the traits that some nodes share, with their kubelet's settings.
type profile struct {
	traits
	key profileKey
	// version is the kubelet's release, or the control plane's if the Node shows none.
	version release.Version
	// settings is nil unless the caller gave a config on which the kubelet starts.
	settings *kubeletconfig.Settings
	// discovery has the config's gates, or without a config the release's defaults.
	discovery  features.NodeConfiguration
	startError error
}

type profileKey struct {
	traits string
	config *kubeletconfig.Config
}

type profileGroup struct {
	profile *profile
	nodes   storedNodeSet
}

func (s *state) newProfile(t traits, key profileKey) *profile {
	p := &profile{traits: t, key: key, version: cmp.Or(t.Kubelet, s.release)}
	p.discovery = features.NodeConfiguration{Version: p.version, FeatureGates: release.KubeletGates(p.version, nil)}
	if key.config == nil {
		return p
	}
	var host []kubeletconfig.Option
	if p.isWindows() {
		host = append(host, kubeletconfig.OnWindows())
	}
	if p.settings, p.startError = key.config.Effective(p.version, host...); p.startError == nil {
		p.discovery, p.startError = key.config.NodeConfiguration(p.version, host...)
	}
	return p
}

func (p *profile) isWindows() bool { return p.OS == string(corev1.Windows) }

// gateOn reads one of Kubernetes' gates in the kubelet's config, or else its default.
func (p *profile) gateOn(name string) bool { return p.discovery.FeatureGates.Enabled(name) }

// unlessConfigured is the answer for a pod that the kubelet's settings refuse. It is No if those were given,
// and Unknown if the defaults were assumed.
func (p *profile) unlessConfigured() Answer {
	if p.settings == nil {
		return Unknown
	}
	return No
}

// runtimeCan answers for a capability of the runtime, which is nil if the Node does not show it.
func (p *profile) runtimeCan(capability *bool) Answer {
	switch {
	case capability != nil && *capability:
		return Yes
	case capability != nil || p.RuntimeSeen:
		return No
	}
	return Unknown
}

func (s *state) joinProfile(n *node, t traits) {
	encoded, _ := json.Marshal(t) // Nothing in traits can fail to marshal.
	key := profileKey{string(encoded), n.config}
	if n.isPresent() && n.profile.key == key {
		return
	}
	s.leaveProfile(n)
	group, exists := s.profiles.Lookup(key)
	if !exists {
		group.profile = s.newProfile(t, key)
	}
	group.nodes.mark(s.owner, n.slot, true)
	s.profiles.Set(s.owner, group.profile.key, group)
	n.profile = group.profile
}

func (s *state) leaveProfile(n *node) {
	if n.isPresent() {
		group := s.profiles.Get(n.profile.key)
		group.nodes.mark(s.owner, n.slot, false)
		s.profiles.SetOrDelete(s.owner, n.profile.key, group, group.nodes.size > 0)
		n.profile = nil
	}
}
