package kubeletconfig

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/internal/decode"
)

func TestSettingsHasEveryGeneratedField(t *testing.T) {
	var check func(path string, generated *fieldType, typed reflect.Type)
	check = func(path string, generated *fieldType, typed reflect.Type) {
		require.Equal(t, generated.optional, typed.Kind() == reflect.Pointer, path)
		if generated.optional {
			typed = typed.Elem()
		}
		if generated.item != nil {
			check(path+"[]", generated.item, typed.Elem())
		}
		for name, member := range generated.fields {
			if name != "apiVersion" && name != "kind" {
				field, ok := decode.Fields(typed)[name]
				require.True(t, ok, "Settings lacks %s.%s", path, name)
				check(path+"."+name, member, field.Type)
			}
		}
	}
	for _, v := range Releases() {
		check(v.String(), schemas()[v].root, reflect.TypeFor[Settings]())
	}
}
