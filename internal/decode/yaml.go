package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/nodefit/nodefit/internal/text"
)

// Aliases may make a YAML stream this much larger than its text.
const (
	aliasFactor    = 4
	aliasAllowance = 1 << 20
)

var errAliases = fmt.Errorf("YAML aliases expand it beyond %d times its size plus 1 MiB", aliasFactor)

// Document is one document of a YAML stream.
type Document struct {
	// Number counts from 1, and includes empty documents.
	Number int
	// Tree has the last value of a repeated key, as Kubernetes reads YAML.
	Tree any
	// Duplicates has the paths of the repeated keys.
	Duplicates []string
}

// YAML yields the documents of a stream that are not empty. It ends with the
// first error, whose document has only its Number set.
func YAML(data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		budget := expansionBudget(aliasFactor*len(data) + aliasAllowance)
		for number := 1; ; number++ {
			var parsed parsedYAML
			err := decoder.Decode(&parsed)
			if errors.Is(err, io.EOF) {
				return
			}
			var tree any
			if err == nil {
				tree, err = budget.convert(parsed.value, 0)
			}
			if err != nil {
				yield(Document{Number: number}, errors.New(text.Printable(err.Error())+likelyCause(data, err)))
				return
			}
			var walk trail
			walk.findDuplicates(parsed.ordered)
			if tree != nil && !yield(Document{number, tree, walk.duplicates}, nil) {
				return
			}
		}
	}
}

// slips are what pasting leaves in a file, and the parser describes poorly.
var slips = []struct {
	pattern *regexp.Regexp
	name    string
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^ *(?://|/\*)`), "a comment that does not begin with #; remove it"},
	{regexp.MustCompile(`(?m)^ *\t`), "a tab; indent with spaces"},
	{regexp.MustCompile(`(?m)(?:^ *|[:-])\x{a0}`), "a no-break space; type a plain one"},
}

func likelyCause(data []byte, err error) string {
	const longestSearched = 4 << 20 // nobody pastes more
	if !strings.HasPrefix(err.Error(), "yaml: ") || len(data) > longestSearched {
		return ""
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(data); at != nil {
			return fmt.Sprintf(" (line %d has %s)", 1+bytes.Count(data[:at[0]], []byte("\n")), slip.name)
		}
	}
	return ""
}

// parsedYAML decodes one parse twice: only the plain form honours merge keys,
// and only the ordered form keeps repeated ones.
type parsedYAML struct {
	value   any
	ordered yaml.MapSlice
}

func (p *parsedYAML) UnmarshalYAML(decode func(any) error) error {
	if err := decode(&p.value); err != nil {
		return err
	}
	if _, isMap := p.value.(map[any]any); isMap {
		return decode(&p.ordered)
	}
	return nil
}

func (t *trail) findDuplicates(value any) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			t.enterIndex(i)
			t.findDuplicates(item)
			t.leave()
		}
	case yaml.MapSlice:
		seen := make(map[string]int, len(value))
		for _, member := range value {
			key := keyText(member.Key)
			t.enterKey(key)
			if seen[key]++; seen[key] == 2 {
				t.recordDuplicate()
			}
			t.findDuplicates(member.Value)
			t.leave()
		}
	}
}

func keyText(key any) string {
	if s, ok := key.(string); ok {
		return s
	}
	return fmt.Sprint(key)
}

// expansionBudget is how many more bytes of values a stream may produce. The
// parser limits the number of aliased nodes, but not their size.
type expansionBudget int

func (b *expansionBudget) convert(value any, depth int) (any, error) {
	if *b--; *b < 0 {
		return nil, errAliases
	}
	switch value := value.(type) {
	case string:
		*b -= expansionBudget(len(value))
	case int:
		return json.Number(strconv.Itoa(value)), nil
	case int64, uint64, float64:
		number, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("%v is not a finite number; quote it if it is text", value)
		}
		return json.Number(number), nil
	case []any:
		return b.convertList(value, depth+1)
	case map[any]any:
		return b.convertMap(value, depth+1)
	}
	return value, nil
}

func (b *expansionBudget) convertList(list []any, depth int) (_ any, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	for i := range list {
		if list[i], err = b.convert(list[i], depth); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (b *expansionBudget) convertMap(mapping map[any]any, depth int) (_ any, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	object := make(map[string]any, len(mapping))
	for key, value := range mapping {
		if key == nil {
			return nil, errors.New("a key is null; quote it if it is text")
		}
		name := keyText(key)
		if _, clash := object[name]; clash {
			return nil, fmt.Errorf("key %s is given both quoted and unquoted", text.Quote(name))
		}
		*b -= expansionBudget(len(name))
		if object[name], err = b.convert(value, depth); err != nil {
			return nil, err
		}
	}
	return object, nil
}
