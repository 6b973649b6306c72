package fit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/names"
)

// amounts is resources as the scheduler counts them: CPU in thousandths, and
// all others in whole units, rounded up. It is immutable.
type amounts struct {
	cpu, memory, storage, pods int64
	others                     []amount // huge pages and extended resources, sorted by name
}

type amount struct {
	name  corev1.ResourceName
	value int64
}

func newAmounts(list corev1.ResourceList) (a amounts) {
	for name, q := range list {
		switch value := countOf(name, q); name {
		case corev1.ResourceCPU:
			a.cpu = value
		case corev1.ResourceMemory:
			a.memory = value
		case corev1.ResourceEphemeralStorage:
			a.storage = value
		case corev1.ResourcePods:
			a.pods = value
		default:
			if isCounted(name) {
				a.others = append(a.others, amount{name, value})
			}
		}
	}
	slices.SortFunc(a.others, func(x, y amount) int { return cmp.Compare(x.name, y.name) })
	return a
}

// isCounted leaves out the names that the scheduler passes over, such as pids.
func isCounted(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") || names.IsHugePages(name) ||
		strings.HasPrefix(string(name), corev1.ResourceAttachableVolumesPrefix)
}

// countOf holds an amount between zero and the largest int64, so that an absurd
// request cannot wrap around and fit.
func countOf(name corev1.ResourceName, q resource.Quantity) int64 {
	scale := resource.Scale(0)
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	switch {
	case q.Sign() <= 0:
		return 0
	case q.AsApproximateFloat64() >= math.MaxInt64*math.Pow10(int(scale)):
		return math.MaxInt64
	}
	return q.ScaledValue(scale)
}

func (a amounts) findOther(name corev1.ResourceName) (int, bool) {
	return slices.BinarySearchFunc(a.others, name, func(have amount, name corev1.ResourceName) int { return cmp.Compare(have.name, name) })
}

func (a *amounts) get(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return a.cpu
	case corev1.ResourceMemory:
		return a.memory
	case corev1.ResourceEphemeralStorage:
		return a.storage
	case corev1.ResourcePods:
		return a.pods
	}
	if i, found := a.findOther(name); found {
		return a.others[i].value
	}
	return 0
}

// positive returns the amounts that are not zero.
func (a amounts) positive() []amount {
	all := append([]amount{
		{corev1.ResourcePods, a.pods}, {corev1.ResourceCPU, a.cpu},
		{corev1.ResourceMemory, a.memory}, {corev1.ResourceEphemeralStorage, a.storage},
	}, a.others...)
	return slices.DeleteFunc(all, func(x amount) bool { return x.value == 0 })
}

// plus saturates. A sum that did so cannot be undone by minus.
func (a amounts) plus(b amounts) amounts {
	return a.combine(b, func(x, y int64) int64 { return min(x, math.MaxInt64-y) + y })
}

func (a amounts) minus(b amounts) amounts {
	return a.combine(b, func(x, y int64) int64 { return x - y })
}

func (a amounts) isSaturated() bool {
	return max(a.cpu, a.memory, a.storage) == math.MaxInt64 ||
		slices.ContainsFunc(a.others, func(x amount) bool { return x.value == math.MaxInt64 })
}

func (a amounts) combine(b amounts, op func(x, y int64) int64) amounts {
	result := amounts{op(a.cpu, b.cpu), op(a.memory, b.memory), op(a.storage, b.storage), op(a.pods, b.pods), a.others}
	if len(b.others) == 0 {
		return result
	}
	result.others = slices.Clone(a.others)
	for _, y := range b.others {
		i, found := result.findOther(y.name)
		if !found {
			result.others = slices.Insert(result.others, i, amount{name: y.name})
		}
		result.others[i].value = op(result.others[i].value, y.value)
	}
	result.others = slices.DeleteFunc(result.others, func(x amount) bool { return x.value == 0 })
	return result
}

func (a amounts) list() corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, x := range a.positive() {
		list[x.name] = x.quantity()
	}
	return list
}

func (x amount) isBytes() bool {
	return x.name == corev1.ResourceMemory || x.name == corev1.ResourceEphemeralStorage || names.IsHugePages(x.name)
}

func (x amount) quantity() resource.Quantity {
	switch {
	case x.name == corev1.ResourceCPU:
		return *resource.NewMilliQuantity(x.value, resource.DecimalSI)
	case x.isBytes():
		return *resource.NewQuantity(x.value, resource.BinarySI)
	}
	return *resource.NewQuantity(x.value, resource.DecimalSI)
}

// format writes an amount for people, like 3.92 or 1.5Gi. Bytes are cut to two
// decimals with round: up for a need and down for a supply, so that a need
// that is too large never reads the same as the supply.
func (x amount) format(round func(float64) float64) string {
	value, unit := float64(x.value), ""
	if x.name == corev1.ResourceCPU {
		value /= 1000
	}
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"} {
		if x.isBytes() && value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	if unit != "" {
		value = round(value*100) / 100
	}
	return strconv.FormatFloat(value, 'f', -1, 64) + unit
}

// noun is the resource as a sentence names it.
func (x amount) noun() string {
	if x.name == corev1.ResourceCPU {
		return "CPU"
	}
	return string(x.name)
}

// asNeed writes "2 CPU" or "1Gi of memory".
func (x amount) asNeed() string {
	if x.isBytes() {
		return x.format(math.Ceil) + " of " + x.noun()
	}
	return x.format(math.Ceil) + " " + x.noun()
}
