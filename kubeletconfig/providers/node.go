package providers

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"
)

// node is a value of a document, with its path. A value that is absent is nil.
type node struct {
	path  string
	value any
}

// at follows keys with dots between them.
func (n node) at(path string) node {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		n = n.member(key)
	}
	return n
}

func (n node) member(key string) node {
	object, _ := n.value.(map[string]any)
	return node{n.fieldPath().Child(key).String(), object[key]}
}

func (n node) exists() bool { return n.value != nil }

// keys returns those of a map, sorted.
func (n node) keys() []string {
	object, _ := n.value.(map[string]any)
	return slices.Sorted(maps.Keys(object))
}

func (n node) isMap() bool {
	_, is := n.value.(map[string]any)
	return is
}

// items returns those of a list. Any other value stands for a list of itself.
func (n node) items() []node {
	list, isList := n.value.([]any)
	if !isList && n.exists() {
		return []node{n}
	}
	items := make([]node, len(list))
	for i, item := range list {
		items[i] = node{n.fieldPath().Index(i).String(), item}
	}
	return items
}

// text returns a string, number or boolean as it would stand on a command line, and "" for anything else.
func (n node) text() string {
	switch n.value.(type) {
	case string, bool, json.Number:
		return fmt.Sprint(n.value)
	}
	return ""
}

// mentions reports whether a lower-case word occurs anywhere in the value.
func (n node) mentions(word string) bool {
	return strings.Contains(strings.ToLower(fmt.Sprint(n.value)), word)
}

// group returns the API group of a document.
func (n node) group() string {
	group, _, _ := strings.Cut(n.member("apiVersion").text(), "/")
	return group
}

func (n node) kind() string { return n.member("kind").text() }

// fieldPath is nil for the top of a document.
func (n node) fieldPath() *fieldpath.Path {
	if n.path == "" {
		return nil
	}
	// Every member repeats its parent's path, so a huge key must not make that huge.
	const longest = 512
	return fieldpath.NewPath(strings.ToValidUTF8(n.path[:min(len(n.path), longest)], ""))
}
