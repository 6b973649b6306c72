package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxYAMLSize limits one document, or one item of a List. Parsing takes up to 50 times as much memory.
const maxYAMLSize = 64 << 20

var errYAMLTooLarge = fmt.Errorf("one YAML document has more than %d MiB; only a List as kubectl prints it, or as JSON, may be larger", maxYAMLSize>>20)

// kubectl cluster-info dump puts each container's log between two such lines.
var logStart, logEnd = []byte("==== START logs for "), []byte("==== END logs for ")

// nextLine appends the next line of the file to buffer. As in YAML, a CR alone ends a line too.
func (s *splitter) nextLine(buffer []byte) ([]byte, error) {
	s.line++
	for len(buffer) <= maxYAMLSize {
		if _, err := s.source.Peek(1); err != nil {
			if errors.Is(err, io.EOF) && len(buffer) > 0 {
				return buffer, nil
			}
			return nil, err
		}
		part, _ := s.source.Peek(s.source.Buffered())
		end := bytes.IndexAny(part, "\r\n")
		if end < 0 {
			buffer = append(buffer, part...)
			_, _ = s.source.Discard(len(part)) // It was peeked at.
			continue
		}
		buffer = append(append(buffer, part[:end]...), '\n')
		_, _ = s.source.Discard(end)
		if ending, _ := s.source.Peek(2); string(ending) == "\r\n" {
			_, _ = s.source.Discard(1)
		}
		_, _ = s.source.Discard(1)
		return buffer, nil
	}
	return nil, errYAMLTooLarge
}

// yamlDocuments reads up to the end of the file, where it returns io.EOF, or of a container's log.
func (s *splitter) yamlDocuments() (err error) {
	document := &yamlDocument{splitter: s, firstLine: s.line}
	var line []byte
	for err == nil {
		number := s.line
		switch line, err = s.nextLine(line[:0]); {
		case err != nil:
		case bytes.HasPrefix(line, logStart):
			for err == nil && !bytes.Contains(line, logEnd) {
				line, err = s.nextLine(line[:0])
			}
			if err == nil {
				return document.finish()
			}
		case isMarker(line, "---"), isMarker(line, "..."):
			err = document.finish()
			document = &yamlDocument{splitter: s, firstLine: number + 1}
			if line[0] == '-' {
				document.begin()
				document.firstLine, document.text = number, bytes.Clone(line)
			}
		default:
			err = document.add(line, number)
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.Join(document.finish(), err)
	case errors.Is(err, errStopped):
		return err
	}
	return s.emit(&piece{text: document.text, line: document.firstLine, err: err})
}

// isMarker reports whether a line begins with a word, which YAML then reads as syntax.
func isMarker(line []byte, word string) bool {
	rest, found := bytes.CutPrefix(line, []byte(word))
	return found && (len(rest) == 0 || rest[0] <= ' ')
}

func isBlankOrComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r\n")
	return len(line) == 0 || line[0] == '#'
}

// yamlDocument collects the lines of one document. Once it is large, it cuts
// the block list under the top-level key "items" into pieces, by their indentation.
type yamlDocument struct {
	*splitter
	firstLine int
	begun     bool
	// text has every line but those of the items that were cut out.
	text    []byte
	isLarge bool

	inItems bool
	// indent is that of the dash before each item, and item the one that is being collected.
	indent   int
	item     *piece
	count    int
	itemKind metav1.TypeMeta
	anchors  anchorTable
}

func (d *yamlDocument) begin() {
	if !d.begun {
		d.begun = true
		d.document++
	}
}

func (d *yamlDocument) add(line []byte, number int) error {
	if !d.begun && (isBlankOrComment(line) || line[0] == '%') {
		d.firstLine = number + 1
		return nil
	}
	if d.begin(); d.isLarge {
		return d.addToLarge(line, number)
	}
	if d.text = append(d.text, line...); len(d.text) <= wholeDocumentSize {
		return nil
	}
	collected := d.text
	d.text, d.isLarge, number = nil, true, d.firstLine
	for line := range bytes.Lines(collected) {
		if err := d.addToLarge(line, number); err != nil {
			return err
		}
		number++
	}
	return nil
}

var (
	itemsKey     = regexp.MustCompile(`\A["']?items["']?:\s*(?:#.*)?\s*\z`)
	topLevelKind = regexp.MustCompile(`(?m)^(apiVersion|kind): +["']?([\w./-]+)["']?\s*$`)
)

func (d *yamlDocument) addToLarge(line []byte, number int) error {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	switch {
	case !d.inItems:
		if d.inItems = d.count == 0 && indent == 0 && itemsKey.Match(line); d.inItems {
			d.itemKind = itemKindOf(d.kindSoFar())
		}
	case isMarker(content, "-") && (d.item == nil || indent == d.indent):
		if err := d.finishItem(); err != nil {
			return err
		}
		d.item, d.indent = &piece{role: listItem, index: d.count, itemKind: d.itemKind, line: number}, indent
		d.count++
	case (indent == 0 || d.item == nil) && !isBlankOrComment(line):
		d.inItems = false
		if err := d.finishItem(); err != nil {
			return err
		}
	}
	into := &d.text
	if d.item != nil {
		into = &d.item.text
	}
	if *into = append(*into, line...); len(*into) > maxYAMLSize {
		return errYAMLTooLarge
	}
	return nil
}

func (d *yamlDocument) kindSoFar() (kind metav1.TypeMeta) {
	for _, match := range topLevelKind.FindAllSubmatch(d.text, -1) {
		if string(match[1]) == "kind" {
			kind.Kind = string(match[2])
		} else {
			kind.APIVersion = string(match[2])
		}
	}
	return kind
}

func (d *yamlDocument) finishItem() error {
	item := d.item
	if d.item = nil; item == nil {
		return nil
	}
	if earlier, usesAliases := d.anchors.note(item); usesAliases && len(d.text)+len(earlier) <= wholeDocumentSize {
		item.anchors = slices.Concat(d.text, earlier)
	}
	return d.emit(item)
}

func (d *yamlDocument) finish() error {
	if err := d.finishItem(); err != nil || !d.begun {
		return err
	}
	rest := &piece{text: d.text, line: d.firstLine}
	if d.count > 0 {
		rest.role = restOfList
	}
	return d.emit(rest)
}

// anchorTable has, for each YAML anchor, the items that are needed in order to
// resolve it. kubectl writes no anchors, but other programs do for an object that they repeat.
type anchorTable struct {
	needs map[string]map[int][]byte
	size  int
}

var anchorOrAlias = regexp.MustCompile(`[:,\[-] +([&*])([\w-]+)`)

// note records an item's anchors, and returns the text of the earlier items that its aliases refer to.
func (t *anchorTable) note(item *piece) (earlier []byte, usesAliases bool) {
	if !bytes.Contains(item.text, []byte(" &")) && !bytes.Contains(item.text, []byte(" *")) {
		return nil, false
	}
	needed, defined := map[int][]byte{}, []string{}
	for _, match := range anchorOrAlias.FindAllSubmatch(item.text, -1) {
		if name := string(match[2]); match[1][0] == '&' {
			defined = append(defined, name)
		} else if usesAliases = true; len(needed) < maxAnchoredItems {
			maps.Copy(needed, t.needs[name])
		}
	}
	for _, index := range slices.Sorted(maps.Keys(needed)) {
		earlier = append(earlier, needed[index]...)
	}
	if len(defined) > 0 && t.size < maxYAMLSize {
		if t.needs == nil {
			t.needs = map[string]map[int][]byte{}
		}
		needed[item.index], t.size = item.text, t.size+len(item.text)
		for _, name := range defined {
			t.needs[name] = needed
		}
	}
	return earlier, usesAliases
}

// maxAnchoredItems bounds how many other items are parsed again for the aliases of one.
const maxAnchoredItems = 16
