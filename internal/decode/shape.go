package decode

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
)

// shape is what the guard needs to know of the Go type that a JSON value is
// decoded into. The nil shape is a value that is skipped, or costs next to nothing.
type shape struct {
	fields map[string]*shape // of a struct
	// entry is the shape of each item of a slice or value of a map, and entrySize its size in bytes.
	entry      *shape
	entrySize  int
	isQuantity bool
}

// shapes caches the shape of each type, as encoding/json caches its own reflection.
var shapes sync.Map

func shapeOf(t reflect.Type) *shape {
	known, cached := shapes.Load(t)
	if !cached {
		known, _ = shapes.LoadOrStore(t, describe(t, map[reflect.Type]*shape{}))
	}
	return known.(*shape)
}

// describe keeps the shapes that it has begun in seen, because a type may contain itself.
func describe(t reflect.Type, seen map[reflect.Type]*shape) *shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if begun := seen[t]; begun != nil {
		return begun
	}
	s := &shape{isQuantity: t == reflect.TypeFor[resource.Quantity]()}
	seen[t] = s
	switch {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
	case t.Kind() == reflect.Slice:
		s.entry, s.entrySize = describe(t.Elem(), seen), int(t.Elem().Size())
	case t.Kind() == reflect.Map:
		s.entry, s.entrySize = describe(t.Elem(), seen), int(t.Key().Size()+t.Elem().Size())
	case t.Kind() == reflect.Struct:
		s.fields = map[string]*shape{}
		for key, member := range Fields(t) {
			s.fields[key] = describe(member.Type, seen)
		}
	}
	return s
}

// fieldsByType caches the results of Fields, which is asked again for every struct that is decoded.
var fieldsByType sync.Map

// Fields returns the fields of a struct by JSON key, those of inlined structs
// included. Any other type has none. Callers share the result, and must not change it.
func Fields(t reflect.Type) map[string]reflect.StructField {
	known, cached := fieldsByType.Load(t)
	if !cached {
		known, _ = fieldsByType.LoadOrStore(t, listFields(t))
	}
	return known.(map[string]reflect.StructField)
}

func listFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		if key := JSONKey(field); key != "" && (len(field.Index) == 1 || JSONKey(t.Field(field.Index[0])) == "") {
			fields[key] = field
		}
	}
	return fields
}

// JSONKey returns the key in a field's json tag, or "" if it has none.
func JSONKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}
