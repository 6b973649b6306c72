package decode

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// Raw is a valid JSON value that is read in place, so that looking into it takes
// no memory. The nil value is an absent one, and so is everything below it.
type Raw []byte

// Members yields the keys and values of an object. Any other value has none.
func (r Raw) Members() iter.Seq2[string, Raw] {
	return func(yield func(string, Raw) bool) {
		for t, isObject := r.enter('{'); isObject && t.more(); {
			if !yield(string(unquote(t.next())), t.value()) {
				return
			}
		}
	}
}

// Items yields the items of a list. Any other value has none.
func (r Raw) Items() iter.Seq[Raw] {
	return func(yield func(Raw) bool) {
		for t, isList := r.enter('['); isList && t.more(); {
			if !yield(t.value()) {
				return
			}
		}
	}
}

// At follows keys down through objects. Of a repeated key it takes the last value.
func (r Raw) At(keys ...string) Raw {
	for _, key := range keys {
		t, isObject := r.enter('{')
		for r = nil; isObject && t.more(); {
			if name, value := t.next(), t.value(); string(unquote(name)) == key {
				r = value
			}
		}
	}
	return r
}

// Text returns a string's content, or "" for any other value.
func (r Raw) Text() string { return string(unquote(r)) }

// IsBlank reports whether the value is absent, null or an empty list.
func (r Raw) IsBlank() bool {
	t, isList := r.enter('[')
	return len(r) == 0 || string(r) == "null" || isList && !t.more()
}

func (r Raw) enter(bracket byte) (t tokens, entered bool) {
	t = tokens{data: r}
	if entered = t.peek() == bracket; entered {
		t.next()
	}
	return t, entered
}

// unquote returns the content of a string token, or nil for any other token.
func unquote(token []byte) []byte {
	if len(token) < len(`""`) || token[0] != '"' {
		return nil
	}
	if content := token[1 : len(token)-1]; bytes.IndexByte(content, '\\') < 0 && utf8.Valid(content) {
		return content
	}
	var unescaped string
	_ = json.Unmarshal(token, &unescaped) // An invalid string has no content.
	return []byte(unescaped)
}

// OffsetIn returns where the value begins in the text that it was taken from.
func (r Raw) OffsetIn(text []byte) int { return cap(text) - cap(r) }

// Nearest follows a path for as long as it exists, and returns the value there.
func (r Raw) Nearest(path Path) Raw {
	for _, step := range path {
		var next Raw
		if !step.InList {
			next = r.At(step.Key)
		}
		for item := range r.Items() {
			if step.Index--; step.InList && step.Index < 0 {
				next = item
				break
			}
		}
		if next == nil {
			break
		}
		r = next
	}
	return r
}
