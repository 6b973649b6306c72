package generic

import "reflect"

// IsNil reports whether held is nil, or is a nil pointer or function. Calling a
// method of such a value usually panics, although it differs from nil.
func IsNil(held any) bool {
	value := reflect.ValueOf(held)
	return !value.IsValid() || (value.Kind() == reflect.Pointer || value.Kind() == reflect.Func) && value.IsNil()
}
