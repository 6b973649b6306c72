package kubeletconfig

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/releases"
)

// reservations is what a kubelet subtracts from a machine's capacity. It is parsed once, and then applied to many machines.
type reservations struct {
	// fixed is kubeReserved, systemReserved and the hard eviction thresholds that are amounts.
	fixed corev1.ResourceList
	// shares is the hard eviction thresholds that are percentages.
	shares map[corev1.ResourceName]float32
	// lastCPU is the highest number in reservedSystemCPUs, or -1.
	lastCPU int64
}

// thresholdSignals are the eviction signals that count against allocatable.
var thresholdSignals = map[corev1.ResourceName]string{corev1.ResourceMemory: "memory.available", corev1.ResourceEphemeralStorage: "nodefs.available"}

// reservations leaves out any amount that cannot be parsed. A rule has reported it.
func (r *resolved) reservations() reservations {
	kept := reservations{corev1.ResourceList{}, map[corev1.ResourceName]float32{}, -1}
	for _, amounts := range []map[string]string{r.KubeReserved, r.SystemReserved} {
		for name := range amounts {
			kept.fixed[corev1.ResourceName(name)], _ = r.reserved(name)
		}
	}
	if ranges, ok := parseCPUList(r.ReservedSystemCPUs); ok {
		var count int64
		for _, cpus := range ranges {
			count += max(0, cpus.last-max(cpus.first-1, kept.lastCPU))
			kept.lastCPU = max(kept.lastCPU, cpus.last)
		}
		kept.fixed[corev1.ResourceCPU] = *resource.NewQuantity(count, resource.DecimalSI)
	}
	for name, signal := range thresholdSignals {
		level, set := r.EvictionHard[signal]
		if !set || turnsSignalOff(level) || r.flags.isOn("experimental-allocatable-ignore-eviction") {
			continue
		}
		if strings.HasSuffix(level, "%") {
			kept.shares[name], _ = percentage(level)
		} else if threshold, err := decode.Quantity(level); err == nil {
			total := kept.fixed[name]
			total.Add(threshold)
			kept.fixed[name] = total
		}
	}
	return kept
}

// of returns how much of a resource is kept back on a machine that has this much.
func (r reservations) of(name corev1.ResourceName, capacity resource.Quantity) resource.Quantity {
	total := r.fixed[name].DeepCopy()
	if share, isShare := r.shares[name]; isShare {
		total.Add(*resource.NewQuantity(int64(float64(capacity.Value())*float64(share)), resource.BinarySI))
	}
	return total
}

// reserved adds up kubeReserved and systemReserved. It is not ok if either is unreadable.
func (r *resolved) reserved(name string) (total resource.Quantity, ok bool) {
	for _, amounts := range []map[string]string{r.KubeReserved, r.SystemReserved} {
		amount, set := amounts[name]
		if !set {
			continue
		}
		q, err := decode.Quantity(amount)
		if err != nil {
			return total, false
		}
		// From 1.37 the kubelet rounds CPU to the nearest thousandth.
		if name == "cpu" && r.nearest.AtLeast(releases.V137) && q.CmpInt64(math.MaxInt32) < 0 {
			q.SetMilli((q.ScaledValue(resource.Micro) + 500) / 1000)
		}
		total.Add(q)
	}
	return total, true
}

// reports tells whether the kubelet lists a resource of its machine in its Node's capacity.
func (r *resolved) reports(name corev1.ResourceName) bool {
	return name != corev1.ResourcePods && (name != corev1.ResourceEphemeralStorage || *r.LocalStorageCapacityIsolation)
}

// nodeResources returns the capacity and the allocatable resources of the kubelet's Node on a machine.
func (r *resolved) nodeResources(kept reservations, machine corev1.ResourceList) (capacity, allocatable corev1.ResourceList) {
	capacity, allocatable = make(corev1.ResourceList, len(machine)+1), make(corev1.ResourceList, len(machine)+1)
	var hugePages resource.Quantity
	for name, amount := range machine {
		if !r.reports(name) {
			continue
		}
		capacity[name], allocatable[name] = amount.DeepCopy(), less(amount, kept.of(name, amount))
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			hugePages.Add(amount)
		}
	}
	allocatable[corev1.ResourceMemory] = less(allocatable[corev1.ResourceMemory], hugePages)

	pods := int64(r.MaxPods)
	if cpus := machine[corev1.ResourceCPU]; r.PodsPerCore > 0 {
		pods = min(pods, min(cpus.Value(), math.MaxInt32)*int64(r.PodsPerCore))
	}
	capacity[corev1.ResourcePods] = *resource.NewQuantity(pods, resource.DecimalSI)
	allocatable[corev1.ResourcePods] = capacity[corev1.ResourcePods]
	return capacity, allocatable
}

// less subtracts, and stops at zero.
func less(amount, taken resource.Quantity) resource.Quantity {
	rest := amount.DeepCopy()
	if rest.Sub(taken); rest.Sign() < 0 {
		rest.Set(0)
	}
	return rest
}
