package conformance

import (
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/kubelet/config/v1beta1"
)

var (
	namedKinds = map[string]string{
		"v1.Duration": "durationKind", "v1.TimeOrMetaDuration": "durationOrNanosKind", "v1.Time": "timeKind",
		"resource.Quantity": "quantityKind", "resource.QuantityValue": "quantityKind",
	}
	basicKinds = map[reflect.Kind]string{
		reflect.String: "stringKind", reflect.Bool: "boolKind", reflect.Float64: "floatKind",
		reflect.Int32: "int32Kind", reflect.Uint32: "uint32Kind", reflect.Int64: "int64Kind",
		reflect.Slice: "listKind", reflect.Map: "mapKind", reflect.Struct: "objectKind",
	}
)

// kindOf names a type as kubeletconfig's schema does, and strips a pointer.
func kindOf(t reflect.Type) (kind string, _ reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if kind, named := namedKinds[t.String()]; named {
		return kind, t
	}
	return basicKinds[t.Kind()], t
}

// members yields the JSON fields of a struct, those of inlined structs included.
func members(t reflect.Type) iter.Seq2[string, reflect.Type] {
	return func(yield func(string, reflect.Type) bool) {
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous && name != "-" && !yield(name, field.Type) {
				return
			}
		}
	}
}

func typeLiteral(t reflect.Type) string {
	kind, elem := kindOf(t)
	literal := "{kind: " + kind
	if elem != t {
		literal += ", optional: true"
	}
	switch kind {
	case "listKind", "mapKind":
		literal += ", item: &fieldType" + typeLiteral(elem.Elem())
	case "objectKind":
		literal += ", fields: map[string]*fieldType{\n"
		for name, member := range members(elem) {
			literal += fmt.Sprintf("%q: %s,\n", name, typeLiteral(member))
		}
		literal += "}"
	}
	return literal + "}"
}

func TestGeneratedConfigFields(t *testing.T) {
	internal, err := decodeConfig([]byte(configHeader))
	require.NoError(t, err)
	defaults, err := json.MarshalIndent(as[object](versioned(t, internal)), "", "  ")
	require.NoError(t, err)
	generated(t, fmt.Sprintf("kubeletconfig/fields_1_%d_gen.go", target.Minor()), goFile(t, "kubeletconfig",
		fmt.Sprintf("var fields1%[1]d = &fieldType%[2]s\n\nconst defaults1%[1]d = `%[3]s`\n",
			target.Minor(), typeLiteral(reflect.TypeFor[v1beta1.KubeletConfiguration]()), defaults)))
}
