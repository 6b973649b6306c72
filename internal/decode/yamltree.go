package decode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/nodefit/nodefit/internal/text"
)

// Aliases may make a YAML stream this much larger than its text. Each value that
// one repeats is charged its text, and a fixed amount for its place in the tree.
const (
	aliasFactor    = 4
	aliasAllowance = 1 << 20
	aliasValueCost = 16
)

var errAliases = fmt.Errorf("YAML aliases expand it beyond %d times its size plus 1 MiB", aliasFactor)

// nodeReader turns parsed YAML into a tree, by the rules of YAML 1.1 that
// Kubernetes follows. The parser leaves aliases unexpanded, so that each can be
// paid for before its value is built.
type nodeReader struct {
	trail
	// budget is how many more bytes aliases may produce, and openAliases how many are being expanded now.
	budget, openAliases int
}

func (r *nodeReader) read(node *yaml.Node) (any, error) {
	if r.openAliases > 0 {
		if r.budget -= aliasValueCost*(1+len(node.Content)) + len(node.Value); r.budget < 0 {
			return nil, errAliases
		}
	}
	switch {
	case node.Kind == yaml.ScalarNode:
		return readScalar(node)
	case len(r.path) >= MaxDepth || r.openAliases >= MaxDepth:
		return nil, errTooDeep
	case node.Kind == yaml.AliasNode:
		r.openAliases++
		defer func() { r.openAliases-- }()
		return r.read(node.Alias)
	case node.Kind == yaml.SequenceNode:
		return r.readList(node)
	default:
		return r.readObject(node)
	}
}

// oldBooleans are the plain words that are booleans in YAML 1.1, and text in the parser's 1.2.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// signInOctal is text to Kubernetes, and a number to this parser.
var signInOctal = regexp.MustCompile(`^-?_*0_*o_*[+-]`)

func readScalar(node *yaml.Node) (any, error) {
	if truth, isBoolean := oldBooleans[node.Value]; isBoolean && (node.Style == 0 || node.Tag == "!!bool") {
		return truth, nil
	}
	if node.Tag == "!!str" || node.Tag == "!!timestamp" {
		return node.Value, nil
	}
	if node.Tag == "!!int" && signInOctal.MatchString(node.Value) {
		return node.Value, nil
	}
	if _, err := strconv.ParseUint(node.Value, 10, 64); err == nil && node.Tag == "!!int" && (node.Value[0] != '0' || node.Value == "0") {
		return json.Number(node.Value), nil // The usual number needs no decoder of its own.
	}
	var value any
	if fraction, err := strconv.ParseFloat(node.Value, 64); err == nil && node.Tag == "!!float" && node.Style == 0 {
		value = fraction
	} else if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	switch value.(type) {
	case int, int64, uint64, float64:
		number, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("line %d: %v is not a finite number; quote it if it is text", node.Line, value)
		}
		return json.Number(number), nil
	}
	return value, nil
}

func (r *nodeReader) readList(node *yaml.Node) (_ any, err error) {
	list := make([]any, len(node.Content))
	for i, item := range node.Content {
		r.enter(Step{Index: i, InList: true})
		if list[i], err = r.read(item); err != nil {
			return nil, err
		}
		r.leave()
	}
	return list, nil
}

// ownKey is what is known of a key that an object has itself, and not through a merge.
type ownKey struct{ isText, repeated bool }

func (r *nodeReader) readObject(node *yaml.Node) (any, error) {
	object, own := make(map[string]any, len(node.Content)/2), make(map[string]ownKey, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			if err := r.merge(object, pair[1]); err != nil {
				return nil, err
			}
			continue
		}
		key, isText, err := r.readKey(pair[0])
		if err != nil {
			return nil, err
		}
		earlier, seen := own[key]
		if seen && earlier.isText != isText {
			return nil, fmt.Errorf("line %d: key %s is given both quoted and unquoted", pair[0].Line, text.Quote(key))
		}
		if r.enter(Step{Key: key}); seen && !earlier.repeated {
			r.recordDuplicate()
		}
		own[key] = ownKey{isText, seen}
		if object[key], err = r.read(pair[1]); err != nil {
			return nil, err
		}
		r.leave()
	}
	return object, nil
}

func (r *nodeReader) readKey(node *yaml.Node) (key string, isText bool, err error) {
	r.enter(Step{}) // An alias in a key can lead back to its own object, and must meet the limit of depth.
	value, err := r.read(node)
	r.leave()
	switch value := value.(type) {
	case string:
		return value, true, nil
	case bool, json.Number:
		return fmt.Sprint(value), false, nil
	case nil:
		return "", false, cmp.Or(err, fmt.Errorf("line %d: a key is null; quote it if it is text", node.Line))
	}
	return "", false, fmt.Errorf("yaml: line %d: a key is itself a list, or keys and values", node.Line)
}

// merge applies a "<<" key. Of several objects, the first wins.
func (r *nodeReader) merge(into map[string]any, node *yaml.Node) error {
	r.enter(Step{Key: "<<"})
	value, err := r.read(node)
	if r.leave(); err != nil {
		return err
	}
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		object, isObject := source.(map[string]any)
		if !isObject {
			return fmt.Errorf("line %d: the key << must merge keys and values, or a list of them", node.Line)
		}
		maps.Copy(into, object)
	}
	return nil
}
