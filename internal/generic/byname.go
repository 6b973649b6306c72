// Package generic has the small helpers that know nothing of Kubernetes.
package generic

// Finder looks up items of one list.
type Finder[T any] struct {
	items []T
	name  func(*T) string
	index map[string]*T
}

// ByName returns a finder over items. With it, two lists are paired by name in linear time.
func ByName[T any](items []T, name func(*T) string) Finder[T] {
	return Finder[T]{items: items, name: name}
}

// Find returns the item of that name, or nil. It tries position hint first,
// since paired lists are usually in the same order, and allocates only when a
// long list is not.
func (f *Finder[T]) Find(name string, hint int) *T {
	const longestScan = 16

	if hint < len(f.items) && f.name(&f.items[hint]) == name {
		return &f.items[hint]
	}
	if len(f.items) <= longestScan {
		for i := range f.items {
			if f.name(&f.items[i]) == name {
				return &f.items[i]
			}
		}
		return nil
	}
	if f.index == nil {
		f.index = make(map[string]*T, len(f.items))
		for i := len(f.items) - 1; i >= 0; i-- {
			f.index[f.name(&f.items[i])] = &f.items[i]
		}
	}
	return f.index[name]
}
