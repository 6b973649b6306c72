package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nodefit/nodefit/internal/text"
)

// Document is one document of a YAML stream.
type Document struct {
	// Number counts from 1, and includes empty documents.
	Number int
	// Tree has the last value of a repeated key, as Kubernetes reads YAML.
	Tree any
	// Duplicates has the paths of the repeated keys.
	Duplicates []string
	root       *yaml.Node
}

// Line returns the line, counted from 1, of the value that a path leads to, or
// of the last step of the path that exists. It is 0 for a document from JSON.
func (d Document) Line(path Path) (line int) {
	node := d.root
	if node != nil {
		line = node.Line
	}
	for _, step := range path {
		var next *yaml.Node
		switch {
		case node == nil:
		case node.Kind == yaml.SequenceNode && step.InList && step.Index < len(node.Content):
			next = node.Content[step.Index]
			line = next.Line
		case node.Kind == yaml.MappingNode && !step.InList:
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == step.Key {
					next, line = pair[1], pair[0].Line
				}
			}
		}
		node = next
	}
	return line
}

// YAML yields the documents of a stream that are not empty. It ends with the
// first error, whose document has only its Number set.
func YAML(data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		if err := checkDensity(data); err != nil {
			yield(Document{Number: 1}, err)
			return
		}
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		r := nodeReader{budget: aliasFactor*len(data) + aliasAllowance}
		for number := 1; ; number++ {
			var parsed yaml.Node
			err := decoder.Decode(&parsed)
			if errors.Is(err, io.EOF) {
				return
			}
			var tree any
			if r.trail = (trail{}); err == nil {
				tree, err = r.read(parsed.Content[0])
			}
			if err != nil {
				yield(Document{Number: number}, errors.New(text.Printable(err.Error())+likelyCause(data, err)))
				return
			}
			if tree != nil && !yield(Document{number, tree, r.duplicates, parsed.Content[0]}, nil) {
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
