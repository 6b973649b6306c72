package input

import (
	"bufio"
	"errors"
	"io"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
)

// wholeDocumentSize is the size up to which a document is parsed in one piece.
// The items of a larger one are parsed one by one, so a List may have any size.
const wholeDocumentSize = 1 << 20

var errStopped = errors.New("the reader has stopped")

// piece is a part of the input that can be parsed by itself.
type piece struct {
	file *file
	// document counts from 1 in each file, and line is that of the first byte of text.
	document, line int
	text           []byte
	isJSON         bool
	role           role
	// index and itemKind are for an item. itemKind is known only if its list has already named its own kind.
	index    int
	itemKind metav1.TypeMeta
	// anchors is the YAML before an item that its aliases refer to.
	anchors []byte
	// err is why the file, or the rest of it, cannot be read.
	err error

	// These are passed along in the order of the input, and come in pieces that have no text.
	endsFile  bool
	warning   *Problem
	endsInput *argument
}

type role int

const (
	wholeDocument role = iota
	listItem
	// restOfList is a large document without its items. It comes after them.
	restOfList
)

// splitter cuts one file into pieces.
type splitter struct {
	file   *file
	source *bufio.Reader
	yield  func(*piece) bool
	// document is the number of the present document, and line that of the next byte of source.
	document, line int
	json           jsonFeed
}

// YAML can begin with a bracket too, but then its keys are not in quotes.
var startsAsJSON = regexp.MustCompile(`\A\s*(?:\[\s*)?(?:\{\s*["}]|\])`)

// split reads JSON values for as long as there are any, and then YAML documents.
func split(f *file, content io.Reader, yield func(*piece) bool) (err error) {
	s := &splitter{file: f, source: bufio.NewReaderSize(decode.Text(content), 64<<10), yield: yield, line: 1}
	for err == nil {
		if next, _ := s.source.Peek(512); startsAsJSON.Match(next) {
			err = s.jsonDocument()
		} else {
			err = s.yamlDocuments()
		}
	}
	return err
}

func (s *splitter) emit(p *piece) error {
	p.file, p.document = s.file, s.document
	if !s.yield(p) {
		return errStopped
	}
	return p.err
}
