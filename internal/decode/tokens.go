package decode

// tokens splits JSON into brackets, strings and other values, without copying.
// It does not check the syntax: on invalid JSON it yields nonsense, and ends.
type tokens struct {
	data []byte
	at   int
}

// separates is true for the bytes between tokens, and endsLiteral also for those that begin one.
var separates, endsLiteral = byteSet(" \t\r\n,:"), byteSet(" \t\r\n,:{}[]\"")

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// peek returns the first byte of the next token, or 0 at the end.
func (t *tokens) peek() byte {
	for i, c := range t.data[t.at:] {
		if !separates[c] {
			t.at += i
			return c
		}
	}
	t.at = len(t.data)
	return 0
}

// next returns the next token. A string keeps its quotes and escapes.
func (t *tokens) next() []byte {
	first := t.peek()
	data, start := t.data, t.at
	end := start + 1
	switch {
	case first == '"':
		for ; end < len(data) && data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		end++
	case !endsLiteral[first]:
		for end < len(data) && !endsLiteral[data[end]] {
			end++
		}
	}
	t.at = min(end, len(data))
	return data[start:t.at]
}

// more reports whether the current object or list has another member or item.
// If not, it moves past the closing bracket.
func (t *tokens) more() bool {
	if c := t.peek(); c != '}' && c != ']' && c != 0 {
		return true
	}
	t.next()
	return false
}

// value returns the whole of the next value.
func (t *tokens) value() Raw {
	t.peek()
	start := t.at
	for depth := 0; t.at < len(t.data); {
		switch t.peek() {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if t.next(); depth <= 0 {
			break
		}
	}
	return t.data[start:t.at]
}
