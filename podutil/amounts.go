package podutil

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// amounts is a resource list that stays on the stack for the usual few
// resources. It owns its quantities: Quantity's arithmetic and even its Cmp
// write to memory that copies share, so nothing of a caller's is kept here.
type amounts struct {
	count  int
	inline [4]amount
	spill  []amount
	index  map[corev1.ResourceName]int // of spill
}

type amount struct {
	name     corev1.ResourceName
	quantity resource.Quantity
}

func (a *amounts) at(i int) *amount {
	if i < len(a.inline) {
		return &a.inline[i]
	}
	return &a.spill[i-len(a.inline)]
}

func (a *amounts) find(name corev1.ResourceName) *resource.Quantity {
	for i := range min(a.count, len(a.inline)) {
		if a.inline[i].name == name {
			return &a.inline[i].quantity
		}
	}
	if a.index != nil {
		if i, ok := a.index[name]; ok {
			return &a.spill[i].quantity
		}
	}
	return nil
}

func (a *amounts) insert(name corev1.ResourceName, q *resource.Quantity) {
	if a.count >= len(a.inline) {
		if a.index == nil {
			a.index = map[corev1.ResourceName]int{}
		}
		a.index[name] = len(a.spill)
		a.spill = append(a.spill, amount{})
	}
	slot := a.at(a.count)
	slot.name, slot.quantity = name, q.DeepCopy()
	a.count++
}

func (a *amounts) add(name corev1.ResourceName, q *resource.Quantity) {
	if held := a.find(name); held != nil {
		held.Add(*q)
	} else {
		a.insert(name, q)
	}
}

// raise makes the amount at least q.
func (a *amounts) raise(name corev1.ResourceName, q *resource.Quantity) {
	if held := a.find(name); held == nil {
		a.insert(name, q)
	} else if held.Cmp(*q) < 0 {
		*held = q.DeepCopy()
	}
}

func (a *amounts) addList(list corev1.ResourceList) {
	for name, q := range entries(list) {
		a.add(name, &q)
	}
}

func (a *amounts) raiseToList(list corev1.ResourceList) {
	for name, q := range entries(list) {
		a.raise(name, &q)
	}
}

func (a *amounts) addAll(other *amounts) {
	for i := range other.count {
		a.add(other.at(i).name, &other.at(i).quantity)
	}
}

func (a *amounts) raiseToAll(other *amounts) {
	for i := range other.count {
		a.raise(other.at(i).name, &other.at(i).quantity)
	}
}

func (a *amounts) reset() { a.count, a.spill, a.index = 0, nil, nil }

// list returns the amounts as a ResourceList, which shares their memory.
func (a *amounts) list() corev1.ResourceList {
	list := make(corev1.ResourceList, a.count)
	for i := range a.count {
		list[a.at(i).name] = a.at(i).quantity
	}
	return list
}

// entries ranges over a list. Most hold just cpu and memory, and two look-ups
// cost less than ranging over a map.
func entries(list corev1.ResourceList) iter.Seq2[corev1.ResourceName, resource.Quantity] {
	return func(yield func(corev1.ResourceName, resource.Quantity) bool) {
		if len(list) == 2 {
			cpu, hasCPU := list[corev1.ResourceCPU]
			memory, hasMemory := list[corev1.ResourceMemory]
			if hasCPU && hasMemory {
				_ = yield(corev1.ResourceCPU, cpu) && yield(corev1.ResourceMemory, memory)
				return
			}
		}
		for name, q := range list {
			if !yield(name, q) {
				return
			}
		}
	}
}
