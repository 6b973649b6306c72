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
	keys  []string
	steps [][]int // the struct index for each key; nil if the build lacks the field
}

// NewField resolves a path like "cgroupOptions.mountMode" against Owner.
func NewField[Owner any](path string) *Field[Owner] {
	f := &Field[Owner]{keys: strings.Split(path, ".")}
	t := reflect.TypeFor[Owner]()
	for _, key := range f.keys {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		member, ok := decode.StructField(t, key)
		if !ok {
			f.steps = nil
			break
		}
		f.steps, t = append(f.steps, member.Index), member.Type
	}
	return f
}

// InBuild reports whether this build's types have the field.
func (f *Field[Owner]) InBuild() bool { return f.steps != nil }

// ItemsHave reports whether the field is, in this build, a list of structs
// that have the given key.
func (f *Field[Owner]) ItemsHave(key string) bool {
	if len(f.steps) != 1 {
		return false
	}
	list := reflect.TypeFor[Owner]().FieldByIndex(f.steps[0]).Type
	if list.Kind() != reflect.Slice {
		return false
	}
	_, ok := decode.StructField(list.Elem(), key)
	return ok
}

// Root returns the pod's JSON if it is needed and may hold the field, and
// otherwise the zero Node. Walk it beside the typed pod, down to the owner.
func (f *Field[Owner]) Root(source *Source) Node {
	if f.InBuild() || source == nil {
		return Node{}
	}
	return source.rootIfMentioned(f.keys[len(f.keys)-1])
}

// IsSet reports whether the field is present and not an empty list. With
// values, it must be a string among them. node is the owner's JSON, or zero.
func (f *Field[Owner]) IsSet(owner *Owner, node Node, values []string) bool {
	if !f.InBuild() {
		for _, key := range f.keys {
			node = node.Key(key)
		}
		return node.isSet(values)
	}
	leaf := f.leaf(owner)
	switch kind := leaf.Kind(); {
	case len(values) > 0:
		leaf = reflect.Indirect(leaf)
		return leaf.Kind() == reflect.String && slices.Contains(values, leaf.String())
	case kind == reflect.Slice || kind == reflect.Map:
		return leaf.Len() > 0
	default:
		return leaf.IsValid() && !leaf.IsZero()
	}
}

// Value returns the typed field, or nil if it is not set or not in this build.
func (f *Field[Owner]) Value(owner *Owner) any {
	if !f.InBuild() || !f.IsSet(owner, Node{}, nil) {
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
