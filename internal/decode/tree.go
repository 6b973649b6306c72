package decode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

// A tree is made of map[string]any, []any, string, json.Number, bool and nil.

// Repeated stands in a JSON tree for all the values of a key that its object
// has more than once, in order. Go's decoder applies each of them.
type Repeated []any

// JSONTree reads one JSON value, and lists the paths of its repeated keys.
func JSONTree(data []byte) (tree any, duplicates []string, err error) {
	if err := cmp.Or(CheckSyntax(data), checkDensity(data)); err != nil {
		return nil, nil, err
	}
	r := treeReader{tokens: tokens{data: data}}
	tree = r.readValue()
	return tree, r.duplicates, nil
}

// CheckSyntax returns an error if data is not one JSON value, or is nested too deeply.
func CheckSyntax(data []byte) error {
	if newGuard(data).walk(nil, 0) != nil {
		return errTooDeep
	}
	if json.Valid(data) {
		return nil
	}
	syntax := &json.SyntaxError{}
	errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax)
	problem := text.Printable(syntax.Error())
	if strings.HasSuffix(problem, "after top-level value") {
		problem = "text follows the JSON value"
	}
	return fmt.Errorf("json: line %d: %s", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), problem)
}

// trail follows a walk through a tree, and records where keys are repeated.
type trail struct {
	path       Path
	duplicates []string
}

func (t *trail) enter(step Step) { t.path = append(t.path, step) }
func (t *trail) leave()          { t.path = t.path[:len(t.path)-1] }

func (t *trail) recordDuplicate() {
	const mostRecorded = 1000 // Each has a path of up to 512 bytes.
	if len(t.duplicates) < mostRecorded {
		t.duplicates = append(t.duplicates, t.path.String())
	}
}

// treeReader reads JSON whose syntax and depth have been checked.
type treeReader struct {
	tokens
	trail
}

func (r *treeReader) readValue() any {
	switch token := r.next(); token[0] {
	case '"':
		return Raw(token).Text()
	case 't', 'f':
		return token[0] == 't'
	case 'n':
		return nil
	case '[':
		return r.readList()
	case '{':
		return r.readObject()
	default:
		return json.Number(token)
	}
}

func (r *treeReader) readList() []any {
	list := []any{}
	for r.more() {
		r.enter(Step{Index: len(list), InList: true})
		list = append(list, r.readValue())
		r.leave()
	}
	return list
}

func (r *treeReader) readObject() map[string]any {
	object := map[string]any{}
	for r.more() {
		key := Raw(r.next()).Text()
		r.enter(Step{Key: key})
		value := r.readValue()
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
	return object
}
