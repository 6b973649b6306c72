// Package late reads pod fields that only some versions of k8s.io/api have.
//
// A [Field] is a JSON path below a struct that every version has. Where this
// build's types have the field, it is read by reflection on that struct alone.
// Otherwise it can be read only from the pod's [Source], its JSON.
package late

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// Field is a field below the struct Owner.
type Field[Owner any] struct {
	keys   []string
	values []string
	steps  [][]int // the struct index for each key; nil if the build lacks the field
	// list is the struct index of a field that is a list directly in Owner, or -1.
	list int
	err  error
}

// NewField resolves a path like "cgroupOptions.mountMode" against Owner. With
// values, the field counts as set only if it is a string among them.
func NewField[Owner any](path string, values ...string) *Field[Owner] {
	f := &Field[Owner]{keys: strings.Split(path, "."), values: slices.Clone(values), list: -1}
	t := reflect.TypeFor[Owner]()
	for i, key := range f.keys {
		member, exists := decode.Fields(t)[key]
		if !exists {
			f.steps, f.err = nil, whyNever(t, f.keys[:i], f.keys[i:])
			return f
		}
		if f.steps, t = append(f.steps, member.Index), member.Type; t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	if len(values) > 0 && t.Kind() != reflect.String {
		f.err = errors.New("values were given, and the field is not a string")
	}
	if len(f.steps) == 1 && len(f.steps[0]) == 1 && t.Kind() == reflect.Slice && len(values) == 0 {
		f.list = f.steps[0][0]
	}
	return f
}

var validKey = regexp.MustCompile(`^\w+$`)

// whyNever says why no release can add the missing keys below a field of type t,
// which the found keys lead to. It returns nil if a later release may.
func whyNever(t reflect.Type, found, missing []string) error {
	parent := strings.Join(found, ".")
	switch {
	case slices.ContainsFunc(missing, func(key string) bool { return !validKey.MatchString(key) }):
		return errors.New("it must be field names joined by dots")
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return fmt.Errorf("it crosses %s, which is a list or a map; look into that with inference.When", parent)
	case len(decode.Fields(t)) == 0:
		return fmt.Errorf("%s has no fields", parent)
	}
	for key := range decode.Fields(t) {
		if strings.EqualFold(key, missing[0]) {
			return fmt.Errorf("the field is spelt %s", key)
		}
	}
	return nil
}

// Err says why the field can never be set, in any release, or is nil.
func (f *Field[Owner]) Err() error {
	if f.err == nil {
		return nil
	}
	return fmt.Errorf("the path %s can never match: %w", text.Quote(strings.Join(f.keys, ".")), f.err)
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

// Root reports whether the object can have the field at all, and returns its JSON
// if that is where to look. Walk it beside the typed object, down to the owner.
func (f *Field[Owner]) Root(source *Source) (root decode.Raw, possible bool) {
	if f.InBuild() || !source.mayHave(f.keys[len(f.keys)-1]) {
		return nil, f.InBuild()
	}
	return source.data, true
}

// IsSet reports whether the field is present and not an empty list. written is
// the owner's JSON, or nil.
func (f *Field[Owner]) IsSet(owner *Owner, written decode.Raw) bool {
	if !f.InBuild() {
		value := written.At(f.keys...)
		return !value.IsBlank() && (len(f.values) == 0 || slices.Contains(f.values, value.Text()))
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

// Read decodes a field into a type of the caller's own, since the build may lack
// the real one. It reads written, the owner's JSON, if there is any, because the
// build may also have the field in another release's shape. A field that is not set gives the zero value.
func Read[Value, Owner any](f *Field[Owner], owner *Owner, written decode.Raw) (value Value, err error) {
	data := written.At(f.keys...)
	if written == nil && f.InBuild() && f.IsSet(owner, nil) {
		data, err = json.Marshal(f.leaf(owner).Interface())
	}
	if err != nil || data == nil {
		return value, err
	}
	// Returning a variable whose address was taken would make every call allocate.
	var decoded Value
	if err := decode.JSON(data, &decoded); err != nil {
		return value, fmt.Errorf("reading %s: %w", strings.Join(f.keys, "."), err)
	}
	return decoded, nil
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
