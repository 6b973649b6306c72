// Package decode reads users' JSON and YAML within stated limits.
package decode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "sigs.k8s.io/json"

	"github.com/nodefit/nodefit/internal/quantity"
)

// MaxDepth is the deepest nesting of objects and lists that is read.
const MaxDepth = 200

// maxObjects bounds memory: the three bytes "{}," can stand for a whole container.
const maxObjects = 500_000

var (
	errTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)
	errTooMany = fmt.Errorf("made of more than %d objects and lists", maxObjects)
)

// Text reads r as UTF-8, or as what its byte order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// TextBytes is [Text] for data in memory. The result is a copy.
func TextBytes(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded, err
}

// JSON decodes data as the API server does, with case-sensitive keys. It
// refuses too deep or too many objects, and quantities too large to compute with.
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
	suspect, err := survey(data)
	if err != nil {
		return err
	}
	if suspect {
		// A value like 1e999 may be a harmless commit hash: only its place tells.
		tree, _, err := JSONTree(data)
		if err != nil {
			return err
		}
		if err := (quantityChecker{}).check(tree, reflect.TypeOf(into)); err != nil {
			return err
		}
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// survey checks the nesting, and looks for any value that would be an
// excessive quantity. Syntax errors are left to the decoder.
func survey(data []byte) (suspect bool, err error) {
	depth, objects := 0, 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return false, errTooDeep
			}
			if objects++; objects > maxObjects {
				return false, errTooMany
			}
		case c == '}' || c == ']':
			depth--
		case c == '"':
			start := i + 1
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			suspect = suspect || i < len(data) && isExcessive(data[start:i])
		case c >= '0' && c <= '9':
			length := len(data[i:]) - len(bytes.TrimLeft(data[i:], "0123456789.eE+-"))
			suspect = suspect || isExcessive(data[i:i+length])
			i += length - 1
		}
	}
	return suspect, nil
}

func isExcessive(value []byte) bool {
	if len(value) < len("e100") || value[0] > '9' && value[0] < 0x80 && (value[0]|0x20 != 'e' || value[1] > '9') {
		return false // most values are short, or plainly words
	}
	return quantity.Excessive(string(value))
}
