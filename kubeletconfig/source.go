package kubeletconfig

import (
	"slices"
	"strings"
)

// SourceKind is the sort of place that a value comes from.
type SourceKind string

// The kinds of source, from the weakest to the strongest.
const (
	SourceDefault SourceKind = "default"
	SourceFile    SourceKind = "file"
	SourceDropIn  SourceKind = "drop-in"
	SourceFlag    SourceKind = "flag"
)

// Source is where a value comes from. It is zero for a finding about no one value.
type Source struct {
	Kind SourceKind `json:"kind"`
	// Name is a flag such as --max-pods, a drop-in's path or its number from 1, or
	// the name of an [Overlay]. It is empty for the main file and for a default.
	Name string `json:"name,omitempty"`
}

// String returns a form like "flag --max-pods" or "default".
func (s Source) String() string { return strings.TrimSpace(string(s.Kind) + " " + s.Name) }

func flagSource(name string) Source { return Source{SourceFlag, "--" + label(name)} }

// sourceOf finds the strongest layer that sets a path. It is worked out on demand,
// since most values never need it.
func (r *resolved) sourceOf(path string) Source {
	if name, isFlag := strings.CutPrefix(path, "--"); isFlag {
		name, _, _ = strings.Cut(name, "[")
		if _, given := r.flags.own[name]; !given {
			return Source{Kind: SourceDefault}
		}
		return flagSource(name)
	}
	field, _, _ := strings.Cut(path, "[")
	if set, has := r.flags.fields[field]; has && (field != "featureGates" || hasPath(map[string]any{field: set.value}, path)) {
		return flagSource(set.flag)
	}
	for _, layers := range [][]layer{r.config.dropIns, r.config.overlays, {r.config.main}} {
		for _, l := range slices.Backward(layers) {
			if hasPath(l.tree, path) {
				return l.source
			}
		}
	}
	return Source{Kind: SourceDefault}
}
