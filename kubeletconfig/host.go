package kubeletconfig

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
)

// Option describes the kubelet's host. Without any it is Linux on amd64 with
// cgroup v2, and its size and the capabilities of its container runtime are unknown.
type Option func(*host)

type host struct {
	windows, cgroupV1 bool
	architecture      string
	capacity          corev1.ResourceList
	runtime           map[features.Capability]bool
	// runtimeStatus has the parts of a Node's status that come from its container runtime.
	runtimeStatus *corev1.NodeStatus
}

func newHost(opts []Option) host {
	h := host{architecture: "amd64"}
	for _, opt := range opts {
		if opt != nil {
			opt(&h)
		}
	}
	return h
}

// OnCgroupV1 says that the host is Linux with cgroup v1.
func OnCgroupV1() Option { return func(h *host) { h.cgroupV1, h.windows = true, false } }

// OnWindows says that the host runs Windows.
func OnWindows() Option { return func(h *host) { h.windows, h.cgroupV1 = true, false } }

// OnArchitecture gives the host's architecture as Go names it, such as arm64.
func OnArchitecture(name string) Option { return func(h *host) { h.architecture = name } }

// OnMachine gives what the host has, as its Node's status.capacity would: cpu and
// memory, and any ephemeral storage, huge pages and extended resources. A reservation that
// does not fit is then an error. An amount of pods is ignored, since the kubelet sets that.
// A nil capacity leaves the size unknown.
//
// An operating system sees less memory than a machine is sold with, so take the amount from a real Node.
func OnMachine(capacity corev1.ResourceList) Option {
	capacity = capacity.DeepCopy()
	return func(h *host) { h.capacity = capacity }
}

// WithRuntime says what the host's container runtime is and is not capable of.
func WithRuntime(capabilities map[features.Capability]bool) Option {
	capabilities = maps.Clone(capabilities)
	return func(h *host) { h.runtime = maps.Clone(capabilities) }
}

// WithRuntimeOf says that the host has the container runtime of another Node, such
// as one from the same image. It takes that Node's runtime handlers and features, and
// each capability that one of its declared features proves. A capability that it does not
// prove stays as it was, since a gate may be what hides it: put [WithRuntime] first to assume it.
func WithRuntimeOf(sibling *corev1.Node) Option {
	if sibling == nil {
		return nil
	}
	proven := map[features.Capability]bool{}
	for _, d := range features.Builtin() {
		for _, capability := range d.Runtime {
			if slices.Contains(sibling.Status.DeclaredFeatures, d.Name) {
				proven[capability] = true
			}
		}
	}
	status := (&corev1.NodeStatus{
		RuntimeHandlers: sibling.Status.RuntimeHandlers,
		Features:        sibling.Status.Features,
		NodeInfo:        corev1.NodeSystemInfo{ContainerRuntimeVersion: sibling.Status.NodeInfo.ContainerRuntimeVersion},
	}).DeepCopy()
	return func(h *host) {
		if h.runtimeStatus = status; h.runtime == nil {
			h.runtime = map[features.Capability]bool{}
		}
		maps.Copy(h.runtime, proven)
	}
}
