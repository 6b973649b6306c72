// Package typednil finds a nil that is hidden inside an interface value.
package typednil

import "reflect"

// Is reports whether held is nil, or is a nil pointer or function. Calling a
// method of such a value usually panics, although it differs from nil.
func Is(held any) bool {
	value := reflect.ValueOf(held)
	return !value.IsValid() || (value.Kind() == reflect.Pointer || value.Kind() == reflect.Func) && value.IsNil()
}
