package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nodefit/nodefit/internal/text"
)

// A tree is made of map[string]any, []any, string, json.Number, bool and nil.

// Repeated stands in a JSON tree for all the values of a key that its object
// has more than once, in order. Go's decoder applies each of them.
type Repeated []any

// JSONTree reads one JSON value, and lists the paths of its repeated keys.
func JSONTree(data []byte) (tree any, duplicates []string, err error) {
	r := treeReader{tokens: json.NewDecoder(bytes.NewReader(data))}
	r.tokens.UseNumber()
	if tree, err = r.value(); err == nil {
		if _, rest := r.tokens.Token(); !errors.Is(rest, io.EOF) {
			err = errors.New("text follows the JSON value")
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		line := 1 + bytes.Count(data[:r.tokens.InputOffset()], []byte("\n"))
		return nil, nil, fmt.Errorf("json: line %d: %w", line, err)
	}
	return tree, r.duplicates, nil
}

// trail follows a walk through a tree, and records where keys are repeated.
type trail struct {
	steps      []string
	duplicates []string
}

func (t *trail) enterKey(key string) { t.steps = append(t.steps, "."+key) }
func (t *trail) enterIndex(i int)    { t.steps = append(t.steps, "["+strconv.Itoa(i)+"]") }
func (t *trail) leave()              { t.steps = t.steps[:len(t.steps)-1] }

func (t *trail) recordDuplicate() {
	// Each step is cut short, or many repeats under one long key would cost
	// the product of the two.
	var path []byte
	for _, step := range t.steps {
		if len(path) < 256 {
			path = append(path, step[:min(len(step), 256)]...)
		}
	}
	t.duplicates = append(t.duplicates, text.Printable(string(bytes.TrimPrefix(path, []byte(".")))))
}

type treeReader struct {
	tokens *json.Decoder
	trail
}

func (r *treeReader) value() (any, error) {
	token, err := r.tokens.Token()
	delimiter, nested := token.(json.Delim)
	switch {
	case err != nil || !nested:
		return token, err
	case len(r.steps) >= MaxDepth:
		return nil, errTooDeep
	case delimiter == '[':
		return r.list()
	default:
		return r.object()
	}
}

func (r *treeReader) list() (any, error) {
	list := []any{}
	for r.tokens.More() {
		r.enterIndex(len(list))
		item, err := r.value()
		if err != nil {
			return nil, err
		}
		r.leave()
		list = append(list, item)
	}
	_, err := r.tokens.Token()
	return list, err
}

func (r *treeReader) object() (any, error) {
	object := map[string]any{}
	for r.tokens.More() {
		token, err := r.tokens.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		r.enterKey(key)
		value, err := r.value()
		if err != nil {
			return nil, err
		}
		if earlier, seen := object[key]; seen {
			values, repeated := earlier.(Repeated)
			if !repeated {
				values = Repeated{earlier}
				r.recordDuplicate()
			}
			values = append(values, value)
			value = values
		}
		r.leave()
		object[key] = value
	}
	_, err := r.tokens.Token()
	return object, err
}
