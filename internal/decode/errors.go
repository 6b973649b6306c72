package decode

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/nodefit/nodefit/internal/text"
)

// Step is a key of an object, or an index of a list.
type Step struct {
	Key    string
	Index  int
	InList bool
}

// Path leads from the top of a document to a value.
type Path []Step

// String returns a form like spec.containers[0].image. It is cut short, so that
// many paths below one long key do not cost the product of the two.
func (p Path) String() string {
	const longest = 256
	var path *field.Path
	length := 0
	for _, step := range p {
		switch key := step.Key[:min(len(step.Key), longest)]; {
		case length > longest:
			return text.Printable(path.String()) + "..."
		case step.InList:
			path, length = path.Index(step.Index), length+len("[0]")
		default:
			path, length = path.Child(key), length+len(key)+len(".")
		}
	}
	if path == nil {
		return ""
	}
	return text.Printable(path.String())
}

var pathStep = regexp.MustCompile(`\[(\d+)\]|\[([^\]]*)\]|([^.\[]+)`)

// ParsePath reads a form like spec.containers[0].resources.requests[example.com/gpu].
func ParsePath(written string) (path Path) {
	for _, match := range pathStep.FindAllStringSubmatch(written, -1) {
		index, err := strconv.Atoi(match[1])
		path = append(path, Step{Key: match[2] + match[3], Index: index, InList: err == nil})
	}
	return path
}

// Below returns an error about a field, with a path put before that of the field.
func Below(above Path, err error) *FieldError {
	var inField *FieldError
	if errors.As(err, &inField) {
		return &FieldError{Path: slices.Concat(above, inField.Path), Err: inField.Err}
	}
	return &FieldError{Path: slices.Clone(above), Err: err}
}

// FieldError is a value that cannot be decoded.
type FieldError struct {
	Path Path
	Err  error
}

func (e *FieldError) Error() string {
	if len(e.Path) == 0 || errors.Is(e.Err, errTooDeep) {
		return e.Err.Error()
	}
	return e.Path.String() + ": " + e.Err.Error()
}

// Unwrap returns the problem without the path.
func (e *FieldError) Unwrap() error { return e.Err }

func (e *FieldError) below(step Step) *FieldError {
	e.Path = slices.Insert(e.Path, 0, step)
	return e
}

// locate finds the field that the decoder's error is about, and says in plain
// words what is wrong with it. If it cannot, it keeps the decoder's words.
func locate(data []byte, into *shape, cause error) error {
	var wrongType *json.UnmarshalTypeError
	isWrongType := errors.As(cause, &wrongType)
	var badTime *time.ParseError
	isBadTime := errors.As(cause, &badTime)
	g := newGuard(data)
	g.inspect = func(s *shape, token []byte, end int) (err error) {
		switch {
		case isWrongType && int64(end) == wrongType.Offset && (s == nil || !s.isQuantity):
			return fmt.Errorf("it must be %s, but it is %s", describeType(wrongType.Type), describeToken(token))
		case isBadTime && Raw(token).Text() == badTime.Value:
			return fmt.Errorf("it must be a time like 2026-01-31T12:00:00Z, but it is %s", describeToken(token))
		case !isWrongType && s != nil && s.isQuantity && string(token) != "null":
			_, err = Quantity(quantityText(token))
		}
		return err
	}
	if isSyntaxError, _ := kjson.SyntaxErrorOffset(cause); !isSyntaxError {
		if err := g.walk(into, 0); err != nil {
			return err
		}
	}
	return errors.New(text.Printable(cause.Error()))
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "keys and values"
	}
	return fmt.Sprintf("a whole number of %d bits", 8*t.Size())
}

func describeToken(token []byte) string {
	switch token[0] {
	case '{':
		return "keys and values"
	case '[':
		return "a list"
	case '"':
		return "the text " + text.Quote(Raw(token).Text())
	}
	return string(token[:min(len(token), 40)])
}
