package matching

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/names"
)

// ValidateDeclaredFeatures checks a node's status.declaredFeatures as the API
// server does: well-formed names, sorted by bytes, without repeats. A nil path
// stands for status.declaredFeatures.
func ValidateDeclaredFeatures(declared []string, path *field.Path) field.ErrorList {
	if path == nil {
		path = field.NewPath("status", "declaredFeatures")
	}
	var errs field.ErrorList
	for i, name := range declared {
		switch {
		case i == 0:
		case name == declared[i-1]:
			errs = append(errs, field.Duplicate(path.Index(i), name))
		case name < declared[i-1]:
			errs = append(errs, field.Invalid(path.Index(i), name, "is out of order; sort the list by byte value"))
		}
		if problem := names.FeatureProblem(name); problem != "" {
			errs = append(errs, field.Invalid(path.Index(i), name, problem))
		}
	}
	return errs
}
