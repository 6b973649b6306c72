package matching

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/featurename"
)

// ValidateDeclaredFeatures checks a node's status.declaredFeatures as the API
// server does: well-formed names, sorted by bytes, without repeats. A nil path
// stands for status.declaredFeatures.
func ValidateDeclaredFeatures(names []string, path *field.Path) field.ErrorList {
	if path == nil {
		path = field.NewPath("status", "declaredFeatures")
	}
	var errs field.ErrorList
	for i, name := range names {
		switch {
		case i == 0:
		case name == names[i-1]:
			errs = append(errs, field.Duplicate(path.Index(i), name))
		case name < names[i-1]:
			errs = append(errs, field.Invalid(path.Index(i), name, "belongs before the name above it; sort the list by bytes"))
		}
		if problem := featurename.Problem(name); problem != "" {
			errs = append(errs, field.Invalid(path.Index(i), name, problem))
		}
	}
	return errs
}
