package kubeletconfig

import "strings"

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
