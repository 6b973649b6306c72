package decode

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/quantity"
)

// quantityChecker walks a tree beside the type that it is meant for, and
// remembers the fields of each struct on the way.
type quantityChecker map[reflect.Type]map[string]reflect.StructField

func (c quantityChecker) check(tree any, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var children []any
	switch value := tree.(type) {
	case string, json.Number:
		if t == reflect.TypeFor[resource.Quantity]() {
			_, err := quantity.Parse(strings.TrimSpace(fmt.Sprint(value)))
			return err
		}
	case Repeated:
		children = value
	case []any:
		if t.Kind() == reflect.Slice {
			children, t = value, t.Elem()
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if member := c.memberType(t, key); member != nil {
				if err := c.check(value[key], member); err != nil {
					return err
				}
			}
		}
	}
	for _, child := range children {
		if err := c.check(child, t); err != nil {
			return err
		}
	}
	return nil
}

func (c quantityChecker) memberType(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	if c[t] == nil {
		c[t] = Fields(t)
	}
	return c[t][key].Type
}

// Fields returns the fields of a struct by JSON key, those of inlined structs
// included. Any other type has none.
func Fields(t reflect.Type) map[string]reflect.StructField {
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
