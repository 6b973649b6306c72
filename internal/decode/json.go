// Package decode reads users' JSON and YAML within stated limits.
package decode

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "sigs.k8s.io/json"
)

// MaxDepth is the deepest nesting of objects and lists that is read.
const MaxDepth = 200

var errTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Text reads r as UTF-8, or as what its byte order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// TextBytes is [Text] for data in memory. The result is a copy.
func TextBytes(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded, err
}

// JSON decodes data as the API server does, with case-sensitive keys. It refuses
// what is nested too deeply or would take too much memory, and quantities too large to
// compute with. An error about one value is a [*FieldError].
func JSON[T any](data []byte, into *T) error { return unmarshal(data, into) }

// Unstructured is [JSON] for the content of an unstructured object. into must
// be a pointer. It also returns the JSON, for the fields that into lacks.
func Unstructured(content map[string]any, into any) ([]byte, error) {
	data, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	if len(data) > MaxObjectSize {
		return nil, ErrObjectTooLarge
	}
	return data, unmarshal(data, into)
}

func unmarshal(data []byte, into any) error {
	target := shapeOf(reflect.TypeOf(into))
	if err := newGuard(data).walk(target, 0); err != nil {
		return err
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, into); err != nil {
		return locate(data, target, err)
	}
	return nil
}
