package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
)

// jsonFeed lends the tokenizer the next bytes of a file without taking them
// out, so that what follows a JSON value is still there to be read as something else.
type jsonFeed struct {
	*splitter
	tokens jsontext.Decoder
	lent   []byte
	// allowance is how many more bytes the tokenizer may have.
	allowance int
}

func (f *jsonFeed) Read(p []byte) (int, error) {
	if f.allowance < 0 {
		return 0, decode.ErrObjectTooLarge
	}
	f.take(len(f.lent))
	if _, err := f.source.Peek(1); err != nil {
		return 0, err
	}
	f.lent, _ = f.source.Peek(min(len(p), f.source.Buffered()))
	f.allowance -= len(f.lent)
	return copy(p, f.lent), nil
}

// take removes the first bytes that were lent from the file, and leaves it the rest.
func (f *jsonFeed) take(n int) {
	f.line += countLines(f.lent[:n])
	_, _ = f.source.Discard(n) // They are in its buffer.
	f.lent = nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// presentLine is the line on which the last token or value ended.
func (f *jsonFeed) presentLine() int {
	return f.line + countLines(f.lent) - countLines(f.tokens.UnreadBuffer())
}

func (f *jsonFeed) nextValue(limit int) (*piece, error) {
	f.allowance = limit
	value, err := f.tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	return &piece{text: bytes.Clone(value), isJSON: true, line: f.presentLine() - countLines(value)}, nil
}

func (s *splitter) jsonDocument() error {
	s.document++
	f := &s.json
	f.splitter = s
	// As in the API server, the last value of a repeated key wins, and invalid UTF-8 is replaced.
	f.tokens.Reset(f, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	whole, err := f.nextValue(wholeDocumentSize)
	switch {
	case errors.Is(err, decode.ErrObjectTooLarge): // The tokenizer is still at the start of the value.
		err = f.largeDocument()
	case err == nil:
		err = s.emit(whole)
	}
	if err != nil && !errors.Is(err, errStopped) {
		return s.emit(f.failure(err))
	}
	f.take(max(0, len(f.lent)-len(f.tokens.UnreadBuffer())))
	return err
}

// largeDocument emits the items one by one, and then all the other members as one object.
func (f *jsonFeed) largeDocument() error {
	f.allowance = decode.MaxObjectSize
	opening, err := f.tokens.ReadToken()
	if err != nil {
		return err
	}
	if opening.Kind() == '[' {
		if err := f.items(metav1.TypeMeta{}); err != nil {
			return err
		}
		return f.emit(&piece{text: []byte(`{"kind":"List","items":[]}`), isJSON: true, role: restOfList, line: f.presentLine()})
	}
	rest := &piece{text: []byte("{"), isJSON: true, line: f.presentLine()}
	for f.tokens.PeekKind() != '}' {
		key, err := f.nextValue(decode.MaxObjectSize - len(rest.text))
		if err != nil {
			return err
		}
		value := &piece{text: []byte("[]")}
		if decode.Raw(key.text).Text() == "items" && f.tokens.PeekKind() == '[' && rest.role != restOfList {
			_, _ = f.tokens.ReadToken() // It was peeked at.
			rest.role, err = restOfList, f.items(itemKindOf(readHeader(rest.text).TypeMeta))
		} else {
			value, err = f.nextValue(decode.MaxObjectSize - len(rest.text))
		}
		if err != nil {
			return err
		}
		rest.text = fmt.Appendf(rest.text, "%s:%s,", key.text, value.text)
	}
	if _, err := f.tokens.ReadToken(); err != nil {
		return err
	}
	rest.text = append(bytes.TrimSuffix(rest.text, []byte(",")), '}')
	return f.emit(rest)
}

func (f *jsonFeed) items(kind metav1.TypeMeta) error {
	for index := 0; f.tokens.PeekKind() != ']'; index++ {
		item, err := f.nextValue(decode.MaxObjectSize)
		if err != nil {
			return err
		}
		item.role, item.index, item.itemKind = listItem, index, kind
		if err := f.emit(item); err != nil {
			return err
		}
	}
	_, err := f.tokens.ReadToken()
	return err
}

// failure words an error of the tokenizer. Its text is what was being read.
func (f *jsonFeed) failure(err error) *piece {
	unread := f.tokens.UnreadBuffer()
	failed := &piece{text: bytes.Clone(unread), line: f.presentLine(), err: err}
	if f.tokens.StackDepth() > 0 {
		failed.role = listItem
	}
	var syntax *jsontext.SyntacticError
	if errors.Is(err, decode.ErrObjectTooLarge) {
		failed.err = decode.ErrObjectTooLarge
	} else if errors.As(err, &syntax) {
		failed.line += countLines(unread[:min(max(0, syntax.ByteOffset-f.tokens.InputOffset()), int64(len(unread)))])
		problem := &Problem{Line: failed.line, Path: pathOf(syntax.JSONPointer), Problem: "this is not valid JSON: " + syntax.Err.Error(),
			Remedy: "look there for a missing or an extra comma, quote or bracket"}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			problem.Problem, problem.Remedy = "the JSON ends too soon, so the file was probably cut off", "write it again"
		}
		failed.err = problem
	}
	return failed
}

func pathOf(pointer jsontext.Pointer) string {
	var path decode.Path
	for key := range pointer.Tokens() {
		if index, err := strconv.Atoi(key); err == nil && !strings.HasPrefix(key, "-") {
			path = append(path, decode.Step{Index: index, InList: true})
		} else {
			path = append(path, decode.Step{Key: key})
		}
	}
	return path.String()
}
