// Package late reads pod fields that only some versions of k8s.io/api have.
//
// A [Field] is a JSON path below a struct that every version has. Where this
// build's types have the field, it is read by reflection on that struct alone.
// Otherwise it can be read only from the pod's [Source], its JSON.
package late

import (
	"reflect"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
)

// Field is a field below the struct Owner.
type Field[Owner any] struct {
	keys   []string
	values []string
	steps  [][]int // the struct index for each key; nil if the build lacks the field
	// list is the struct index of a field that is a list directly in Owner, or -1.
	list int
}

// NewField resolves a path like "cgroupOptions.mountMode" against Owner. With
// values, the field counts as set only if it is a string among them.
func NewField[Owner any](path string, values ...string) *Field[Owner] {
	f := &Field[Owner]{keys: strings.Split(path, "."), values: slices.Clone(values), list: -1}
	t := reflect.TypeFor[Owner]()
	for _, key := range f.keys {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		member, ok := decode.Fields(t)[key]
		if !ok {
			f.steps = nil
			break
		}
		f.steps, t = append(f.steps, member.Index), member.Type
	}
	if len(f.steps) == 1 && len(f.steps[0]) == 1 && t.Kind() == reflect.Slice && len(values) == 0 {
		f.list = f.steps[0][0]
	}
	return f
}

// InBuild reports whether this build's types have the field.
func (f *Field[Owner]) InBuild() bool { return f.steps != nil }

// ItemsHave reports whether the field is, in this build, a list of structs
// that have the given key.
func (f *Field[Owner]) ItemsHave(key string) bool {
	if f.list < 0 {
		return false
	}
	_, ok := decode.Fields(reflect.TypeFor[Owner]().Field(f.list).Type.Elem())[key]
	return ok
}

// Root reports whether the pod can have the field at all, and returns its JSON
// if that is where to look. Walk it beside the typed pod, down to the owner.
func (f *Field[Owner]) Root(source *Source) (root Node, possible bool) {
	if f.InBuild() || source == nil {
		return Node{}, f.InBuild()
	}
	return source.rootIfMentioned(f.keys[len(f.keys)-1])
}

// IsSet reports whether the field is present and not an empty list. node is
// the owner's JSON, or zero.
func (f *Field[Owner]) IsSet(owner *Owner, node Node) bool {
	if !f.InBuild() {
		return f.below(node).isSet(f.values)
	}
	leaf := f.leaf(owner)
	switch kind := leaf.Kind(); {
	case len(f.values) > 0:
		leaf = reflect.Indirect(leaf)
		return leaf.Kind() == reflect.String && slices.Contains(f.values, leaf.String())
	case kind == reflect.Slice || kind == reflect.Map:
		return leaf.Len() > 0
	default:
		return leaf.IsValid() && !leaf.IsZero()
	}
}

// IsTrue reports whether the field is the boolean true. node is the owner's JSON, or zero.
func (f *Field[Owner]) IsTrue(owner *Owner, node Node) bool {
	if !f.InBuild() {
		return f.below(node).value == true
	}
	leaf := reflect.Indirect(f.leaf(owner))
	return leaf.Kind() == reflect.Bool && leaf.Bool()
}

func (f *Field[Owner]) below(owner Node) Node {
	for _, key := range f.keys {
		owner = owner.Key(key)
	}
	return owner
}

// ListIn returns the field of one variable, if it is a list directly in Owner.
// Copying many owners through that variable costs half of reflecting on each.
func (f *Field[Owner]) ListIn(variable *Owner) (list reflect.Value, ok bool) {
	if f.list < 0 {
		return list, false
	}
	return reflect.ValueOf(variable).Elem().Field(f.list), true
}

// Value returns the typed field, or nil if it is not set or not in this build.
func (f *Field[Owner]) Value(owner *Owner) any {
	if !f.InBuild() || !f.IsSet(owner, Node{}) {
		return nil
	}
	return f.leaf(owner).Interface()
}

// leaf is invalid if a pointer on the way is nil.
func (f *Field[Owner]) leaf(owner *Owner) reflect.Value {
	value := reflect.ValueOf(owner)
	for _, step := range f.steps {
		if value.Kind() == reflect.Pointer {
			if value = value.Elem(); !value.IsValid() {
				break
			}
		}
		for _, i := range step {
			value = value.Field(i)
		}
	}
	return value
}
