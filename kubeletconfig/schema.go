package kubeletconfig

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/history"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// Releases returns the releases whose kubelets this package knows, oldest first.
// They begin before [release.Known], since a kubelet may be older than its control plane.
func Releases() []release.Version {
	return append([]release.Version{releases.V132, releases.V133, releases.V134}, release.Known()...)
}

// nearestRelease returns v, or else the oldest or the newest of [Releases].
func nearestRelease(v release.Version) release.Version {
	switch {
	case v.AtLeast(releases.V135):
		return v.Nearest()
	case v.AtLeast(releases.V132):
		return v
	}
	return releases.V132
}

// kind is a field's type, as the generated table names it.
type kind string

const (
	objectKind          kind = "object"
	listKind            kind = "list"
	mapKind             kind = "map"
	stringKind          kind = "string"
	boolKind            kind = "bool"
	int32Kind           kind = "int32"
	uint32Kind          kind = "uint32"
	int64Kind           kind = "int64"
	floatKind           kind = "float"
	durationKind        kind = "duration"
	durationOrNanosKind kind = "durationOrNanos"
	quantityKind        kind = "quantity"
	timeKind            kind = "time"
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
	defaults map[string]any
}

//go:embed fields_gen.tsv
var fieldHistory string

var schemas = byRelease(fieldHistory, newSchema)

// byRelease reads a generated table when it is first needed.
func byRelease[T any](table string, read func(history.Column) T) func() map[release.Version]T {
	return sync.OnceValue(func() map[release.Version]T {
		columns, all := history.Parse(table, releases.V132.Minor(), release.Latest().Minor()), map[release.Version]T{}
		for _, v := range Releases() {
			all[v] = read(columns[v.Minor()])
		}
		return all
	})
}

// newSchema reads states such as "int32 optional default:5". A path has [] for the items of a list or a map.
func newSchema(column history.Column) schema {
	s := schema{&fieldType{kind: objectKind, fields: map[string]*fieldType{}}, map[string]any{}}
	types := map[string]*fieldType{"": s.root}
	for _, path := range slices.Sorted(maps.Keys(column)) { // A parent sorts before its members.
		state, usual, hasDefault := strings.Cut(column[path], " default:")
		name, optional := strings.CutSuffix(state, " optional")
		t := &fieldType{kind: kind(name), optional: optional}
		if types[path] = t; t.kind == objectKind {
			t.fields = map[string]*fieldType{}
		}
		if parent, isItem := strings.CutSuffix(path, "[]"); isItem {
			types[parent].item = t
			continue
		}
		dot := strings.LastIndex(path, ".")
		types[path[:max(dot, 0)]].fields[path[dot+1:]] = t
		if hasDefault {
			value, _, _ := decode.JSONTree([]byte(usual)) // generated, and so valid
			setPath(s.defaults, path, value)
		}
	}
	return s
}

// releasesWith lists the known releases that have a field. Each step is a key,
// or "" for an item.
func releasesWith(steps []string) (versions []release.Version) {
	for _, v := range Releases() {
		t := schemas()[v].root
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
