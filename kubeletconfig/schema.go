package kubeletconfig

import (
	"sync"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/release"
)

var (
	v135 = release.MustParse("1.35")
	v136 = release.MustParse("1.36")
	v137 = release.MustParse("1.37")
	v138 = release.MustParse("1.38")
)

type kind uint8

const (
	objectKind kind = iota
	listKind
	mapKind
	stringKind
	boolKind
	int32Kind
	uint32Kind
	int64Kind
	floatKind
	durationKind
	durationOrNanosKind
	quantityKind
	timeKind
)

// fieldType is the type of a field in one release.
type fieldType struct {
	kind kind
	// optional is true if the kubelet can tell a zero from an absent field.
	// Otherwise a zero means the default.
	optional bool
	fields   map[string]*fieldType // of an object
	item     *fieldType            // of a list or a map
}

// schema is what one release knows of a configuration.
type schema struct {
	root *fieldType
	// defaults is the tree of a file that sets nothing. It is shared: do not change it.
	defaults func() map[string]any
}

var schemas = map[release.Version]schema{
	v135: newSchema(fields135, defaults135),
	v136: newSchema(fields136, defaults136),
	v137: newSchema(fields137, defaults137),
	v138: newSchema(fields138, defaults138),
}

func newSchema(root *fieldType, defaults string) schema {
	return schema{root, sync.OnceValue(func() map[string]any {
		tree, _, _ := decode.JSONTree([]byte(defaults)) // generated, and so valid
		object, _ := tree.(map[string]any)
		return object
	})}
}

// releasesWith lists the known releases that have a field. Each step is a key,
// or "" for an item.
func releasesWith(steps []string) (versions []release.Version) {
	for _, v := range release.Known() {
		t := schemas[v].root
		for i := 0; t != nil && i < len(steps); i++ {
			if t.kind == objectKind {
				t = t.fields[steps[i]]
			} else {
				t = t.item
			}
		}
		if t != nil {
			versions = append(versions, v)
		}
	}
	return versions
}
