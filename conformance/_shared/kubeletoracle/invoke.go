package main

import (
	"context"
	"encoding/json"
	"reflect"

	"k8s.io/klog/v2"
)

// converted returns a value as another type, through JSON if it must.
func converted(value any, to reflect.Type) reflect.Value {
	if value == nil {
		return reflect.Zero(to)
	}
	if given := reflect.ValueOf(value); given.Type().AssignableTo(to) {
		return given
	}
	holder := reflect.New(to)
	check(json.Unmarshal(must(json.Marshal(value)), holder.Interface()))
	return holder.Elem()
}

func asObject(value any) object {
	var o object
	check(json.Unmarshal(must(json.Marshal(value)), &o))
	return o
}

// invoke calls a function whose signature differs between releases. Loggers and
// contexts are filled in, and an argument of another type is converted.
func invoke(function any, args ...any) (result any, err error) {
	f := reflect.ValueOf(function)
	in := make([]reflect.Value, f.Type().NumIn())
	for i := range in {
		switch want := f.Type().In(i); want {
		case reflect.TypeFor[klog.Logger]():
			in[i] = reflect.Zero(want)
		case reflect.TypeFor[context.Context]():
			in[i] = reflect.ValueOf(context.Background())
		default:
			in[i], args = converted(args[0], want), args[1:]
		}
	}
	out := f.Call(in)
	err, _ = out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}

func errOf[T any](_ T, err error) error { return err }
