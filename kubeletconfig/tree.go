package kubeletconfig

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
)

// A tree is settings as JSON values, before they are decoded into [Settings].

// objectAt returns the object under a key, and first puts one there if need be.
func objectAt(tree map[string]any, key string) map[string]any {
	object, isObject := tree[key].(map[string]any)
	if !isObject {
		object = map[string]any{}
		tree[key] = object
	}
	return object
}

// setPath sets the field at a path such as logging.format.
func setPath(tree map[string]any, path string, value any) {
	if key, rest, isNested := strings.Cut(path, "."); isNested {
		setPath(objectAt(tree, key), rest, value)
	} else {
		tree[key] = value
	}
}

// hasPath reports whether a tree sets what a finding's path names. A list is set as a whole.
func hasPath(tree any, path string) bool {
	fields, item, hasItem := strings.Cut(path, "[")
	for key := range strings.SplitSeq(fields, ".") {
		if tree = member(tree, key); tree == nil {
			return false
		}
	}
	entries, isMap := tree.(map[string]any)
	if !hasItem || !isMap {
		return true
	}
	// A path has an odd key in another spelling, so only a plain one can be looked up.
	key, _, _ := strings.Cut(item, "]")
	_, has := entries[key]
	return has || strings.Contains(key, `\`) || strings.HasSuffix(key, "...")
}

// cloneObjects copies all of a tree that mergePatch would change.
func cloneObjects(tree map[string]any) map[string]any {
	copied := make(map[string]any, len(tree))
	for key, value := range tree {
		if nested, isObject := value.(map[string]any); isObject {
			value = cloneObjects(nested)
		}
		copied[key] = value
	}
	return copied
}

// mergePatch applies a JSON merge patch (RFC 7386), and shares no object with it.
func mergePatch(tree, patch map[string]any) {
	for key, value := range patch {
		if nested, isObject := value.(map[string]any); isObject {
			mergePatch(objectAt(tree, key), nested)
		} else if value == nil {
			delete(tree, key)
		} else {
			tree[key] = value
		}
	}
}

// assign decodes a tree whose types have been checked. It sets plain values
// itself, since to go through JSON for all of them takes a third of a validation's time.
func assign(into reflect.Value, tree any) error {
	if into.Kind() == reflect.Pointer && tree != nil {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if reflect.TypeOf(tree) == into.Type() {
		into.Set(reflect.ValueOf(tree))
		return nil
	}
	switch tree := tree.(type) {
	case json.Number:
		if into.CanInt() {
			into.SetInt(wholeNumber(tree))
			return nil
		}
	case string:
		if duration, is := into.Addr().Interface().(*metav1.Duration); is {
			var err error
			duration.Duration, err = time.ParseDuration(tree)
			return err
		}
	case map[string]any:
		if into.Kind() == reflect.Struct {
			return assignFields(into, tree)
		}
	}
	data, err := json.Marshal(tree)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into.Addr().Interface())
}

func assignFields(into reflect.Value, tree map[string]any) error {
	fields := decode.Fields(into.Type())
	for key, value := range tree {
		if field, exists := fields[key]; exists {
			if err := assign(into.FieldByIndex(field.Index), value); err != nil {
				return err
			}
		}
	}
	return nil
}
