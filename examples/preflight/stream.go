package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

const maxListDepth = 4

var (
	errNotAnObject = errors.New("it is not a Kubernetes object")
	errNoKind      = errors.New("it has no kind")
)

// object is one Kubernetes object, still in JSON.
type object struct {
	metav1.TypeMeta
	data []byte
}

// readJSON reads one object, list or array from source, and leaves the rest
// there. It holds one item of a list at a time.
func readJSON(source *bufio.Reader, visit func(object) error) error {
	return readNested(source, visit, 0)
}

func readNested(source *bufio.Reader, visit func(object) error, depth int) error {
	if depth >= maxListDepth {
		return fmt.Errorf("lists are nested more than %d deep", maxListDepth)
	}
	s := &jsonStream{feed: feed{source: source}, visit: visit, depth: depth}
	s.tokens = json.NewDecoder(&s.feed)
	first, err := s.tokens.Token()
	switch {
	case err != nil:
	case first == json.Delim('{'):
		err = s.readObject()
	case first == json.Delim('['):
		s.header.Kind = "List"
		if err = s.readItems(); err == nil {
			err = s.finishList()
		}
	default:
		err = errNotAnObject
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the JSON ends too soon: %w", err)
	}
	if err != nil {
		return err
	}
	return s.feed.giveBack(s.tokens.InputOffset())
}

// feed lets a decoder look ahead in source without taking more than it uses,
// and bounds the size of one object.
type feed struct {
	source      *bufio.Reader
	taken, lent int64 // bytes gone from source, and those only peeked at
	objectStart int64
}

func (f *feed) Read(p []byte) (int, error) {
	if err := f.giveBack(f.taken + f.lent); err != nil {
		return 0, err
	}
	if f.taken-f.objectStart > decode.MaxObjectSize {
		return 0, decode.ErrObjectTooLarge
	}
	next, err := f.source.Peek(min(len(p), f.source.Size()))
	if f.lent = int64(copy(p, next)); f.lent > 0 {
		err = nil
	}
	return int(f.lent), err
}

// giveBack takes the bytes up to offset from source, and leaves it the rest.
func (f *feed) giveBack(offset int64) error {
	_, err := f.source.Discard(int(offset - f.taken))
	f.taken, f.lent = offset, 0
	return err
}

type jsonStream struct {
	feed   feed
	tokens *json.Decoder
	visit  func(object) error
	depth  int
	header metav1.TypeMeta
	// deferred has the items that take their kind from a list that has not named its own yet.
	deferred       []deferredItem
	itemsMalformed bool
}

type deferredItem struct {
	index int
	data  []byte
}

func isList(kind string) bool { return strings.HasSuffix(kind, "List") }

func (s *jsonStream) readObject() error {
	members, hasItems := map[string]json.RawMessage{}, false
	for s.tokens.More() {
		token, err := s.tokens.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if _, repeated := members[key]; repeated {
			return fmt.Errorf("the key %s is there twice", text.Quote(key))
		}
		// kubectl prints a list's items before its kind.
		if key == "items" && (s.header.Kind == "" || isList(s.header.Kind)) {
			members[key], hasItems = nil, true
			err = s.readItemsMember()
		} else {
			members[key], err = s.readMember(key)
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.tokens.Token(); err != nil {
		return err
	}
	if hasItems && isList(s.header.Kind) {
		return s.finishList()
	}
	data, err := json.Marshal(members)
	if err != nil {
		return err
	}
	return s.emit(object{s.header, data})
}

func (s *jsonStream) readMember(key string) (value json.RawMessage, err error) {
	err = s.tokens.Decode(&value)
	into := map[string]*string{"kind": &s.header.Kind, "apiVersion": &s.header.APIVersion}[key]
	if err == nil && into != nil && json.Unmarshal(value, into) != nil {
		err = fmt.Errorf("its %s is not text", key)
	}
	return value, err
}

func (s *jsonStream) readItemsMember() error {
	token, err := s.tokens.Token()
	switch {
	case err != nil || token == nil:
		return err
	case token == json.Delim('['):
		return s.readItems()
	}
	// That is a fault only in a list: another kind may have any items.
	s.itemsMalformed = true
	if token != json.Delim('{') {
		return nil
	}
	for s.tokens.More() && err == nil {
		if _, err = s.tokens.Token(); err == nil {
			err = s.tokens.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = s.tokens.Token()
	}
	return err
}

func (s *jsonStream) readItems() error {
	for i := 0; s.tokens.More(); i++ {
		s.feed.objectStart = s.tokens.InputOffset()
		var data json.RawMessage
		err := s.tokens.Decode(&data)
		if err == nil {
			err = s.readItem(data)
		}
		if s.header.Kind == "" && (errors.Is(err, errNoKind) || errors.Is(err, errNotAnObject)) {
			s.deferred = append(s.deferred, deferredItem{i, data})
		} else if err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	_, err := s.tokens.Token()
	return err
}

func (s *jsonStream) readItem(data []byte) error {
	if data[0] != '{' {
		return errNotAnObject
	}
	item := object{data: data}
	if err := decode.JSON(data, &item.TypeMeta); err != nil {
		return err
	}
	if item.Kind == "" {
		// The API server leaves the kind out of the items of a PodList.
		item.Kind, item.APIVersion = strings.TrimSuffix(s.header.Kind, "List"), s.header.APIVersion
	}
	if isList(item.Kind) {
		return readNested(bufio.NewReader(bytes.NewReader(data)), s.visit, s.depth+1)
	}
	return s.emit(item)
}

func (s *jsonStream) finishList() error {
	if s.itemsMalformed {
		return errors.New("its items are not a list")
	}
	for _, item := range s.deferred {
		if err := s.readItem(item.data); err != nil {
			return fmt.Errorf("items[%d]: %w", item.index, err)
		}
	}
	return nil
}

func (s *jsonStream) emit(o object) error {
	if o.Kind == "" {
		return errNoKind
	}
	return s.visit(o)
}
