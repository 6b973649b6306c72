package podutil

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/release"
)

var latestAccounting = NewAccounting(release.Latest(), nil)

// Accounting totals a pod's resources as one release does, with its gates.
// The zero value is the latest release with its default gates.
//
// A total is the most that the pod needs at any one time: either all regular containers and sidecars together,
// or one init container together with the sidecars that start before it. Pod-level cpu, memory and hugepages
// (KEP-2837) replace that total,
// and the pod's overhead is added. During an in-place resize (KEP-1287) the amounts in the status count too,
// and if the resize is infeasible, only they count.
// Arithmetic is exact, and no result shares memory with the pod.
//
// Compare accountings with ==. To store one, store the release and the gates that it was made from.
type Accounting struct {
	version release.Version // always a known one
	differences
}

// NewAccounting returns the accounting of release v, or of [release.Version.Nearest] if v is not known. A zero
// version means the latest release, and nil gates mean the release's defaults. The gates are read once, here.
// If featureGates panics on a name, that gate has its default.
func NewAccounting(v release.Version, featureGates release.FeatureGate) Accounting {
	if !v.IsValid() {
		v = release.Latest()
	}
	return Accounting{v.Nearest(), differencesOf(v, featureGates)}
}

func (a Accounting) orLatest() Accounting {
	if a.version.IsValid() {
		return a
	}
	return latestAccounting
}

// PodRequests returns a pod's total requests in the latest release, with
// default gates. A nil pod has none.
func PodRequests(pod *corev1.Pod) corev1.ResourceList { return latestAccounting.Requests(pod) }

// Requests returns the pod's total requests.
func (a Accounting) Requests(pod *corev1.Pod) corev1.ResourceList { return a.typedTotal(pod, requests) }

// Limits returns the pod's total limits. From 1.38 a cpu or memory limit is
// left out when some container has none, unless the pod has its own.
func (a Accounting) Limits(pod *corev1.Pod) corev1.ResourceList { return a.typedTotal(pod, limits) }

// SpecRequests returns the total requests of a spec alone, as the scheduler and
// the descheduler count a pod that is looking for a node. Unlike [Accounting.Requests]
// it ignores a resize in progress. It applies no defaults; see [Accounting.TemplateRequests].
func (a Accounting) SpecRequests(spec *corev1.PodSpec) corev1.ResourceList {
	return a.Requests(withoutStatus(spec))
}

// SpecLimits is [Accounting.SpecRequests] for limits.
func (a Accounting) SpecLimits(spec *corev1.PodSpec) corev1.ResourceList {
	return a.Limits(withoutStatus(spec))
}

func withoutStatus(spec *corev1.PodSpec) *corev1.Pod {
	if spec == nil {
		return nil
	}
	return &corev1.Pod{Spec: *spec}
}

// ContainerTotals returns the most that a spec's containers request, and are
// limited to, at any one time. Pod-level amounts and overhead are left out.
func (a Accounting) ContainerTotals(spec *corev1.PodSpec) corev1.ResourceRequirements {
	total := func(of side) corev1.ResourceList {
		var sum amounts
		if spec != nil {
			t := newTally(a.orLatest(), &corev1.Pod{Spec: *spec}, of)
			t.sumContainers(desired, &sum)
		}
		return sum.list()
	}
	return corev1.ResourceRequirements{Requests: total(requests), Limits: total(limits)}
}

func (a Accounting) typedTotal(pod *corev1.Pod, of side) corev1.ResourceList {
	if pod == nil {
		return corev1.ResourceList{}
	}
	t := newTally(a.orLatest(), pod, of)
	if t.dra {
		devices, _ := workload.DevicesOf(&pod.Status, nil, t.version) // Only an absurd quantity is refused, and then counts as none.
		t.claimed = of.of(devices.ForPod())
	}
	return t.total()
}

// NeedsJSON reports whether this accounting counts DRA amounts in a pod's
// status that this build's k8s.io/api cannot hold. If so, only
// [Accounting.FromJSON] includes them. It is false with default gates.
func (a Accounting) NeedsJSON() bool {
	a = a.orLatest()
	return a.dra && !workload.DevicesInBuild(a.version)
}

// FromJSON returns the total requests and limits of a pod given as JSON, with
// the fields of every release, whichever k8s.io/api is in the build. It has
// the limits of inference.FromJSON.
func (a Accounting) FromJSON(pod []byte) (corev1.ResourceRequirements, error) {
	typed, source, err := decode.Pod(pod)
	if err != nil {
		return corev1.ResourceRequirements{}, err
	}
	a = a.orLatest()
	var devices workload.Devices
	if a.dra {
		if devices, err = workload.DevicesOf(&typed.Status, decode.Raw(source).At("status"), a.version); err != nil {
			return corev1.ResourceRequirements{}, err
		}
	}
	total := func(of side) corev1.ResourceList {
		t := newTally(a, typed, of)
		t.claimed = of.of(devices.ForPod())
		return t.total()
	}
	return corev1.ResourceRequirements{Requests: total(requests), Limits: total(limits)}, nil
}
