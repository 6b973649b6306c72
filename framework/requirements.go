package framework

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/matching"
)

// Requirement is a feature, with the fields of a pod that need it.
type Requirement struct {
	Feature string   `json:"feature"`
	Paths   []string `json:"paths"`
}

// String returns a form like "Feature (spec.a, spec.b)".
func (r Requirement) String() string {
	return text.Printable(r.Feature + " (" + strings.Join(r.Paths, ", ") + ")")
}

// Requirements is all that a pod or an update needs, sorted by feature.
type Requirements []Requirement

// Features returns the names alone.
func (r Requirements) Features() matching.Set {
	names := make([]string, len(r))
	for i, requirement := range r {
		names[i] = requirement.Feature
	}
	return matching.NewSet(names...)
}

// Unmet returns copies of the requirements whose features are not declared.
func (r Requirements) Unmet(declared matching.Set) (unmet Requirements) {
	for _, requirement := range r {
		if !declared.Has(requirement.Feature) {
			unmet = append(unmet, Requirement{requirement.Feature, slices.Clone(requirement.Paths)})
		}
	}
	return unmet
}

// String returns a form like "A (spec.a); B (spec.b)", or "nothing".
func (r Requirements) String() string {
	described := make([]string, len(r))
	for i, requirement := range r {
		described[i] = requirement.String()
	}
	return cmp.Or(strings.Join(described, "; "), "nothing")
}
