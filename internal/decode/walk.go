package decode

// Objects calls visit for each object at any depth, in one pass, and for an inner
// one before the one that holds it. The path is valid only during the call.
func (r Raw) Objects(visit func(path Path, object Raw)) error {
	t := tokens{data: r}
	return t.visitObjects(make(Path, 0, 16), visit)
}

func (t *tokens) visitObjects(path Path, visit func(Path, Raw)) error {
	first := t.peek()
	start := t.at
	if t.next(); first != '{' && first != '[' {
		return nil
	}
	if len(path) >= MaxDepth {
		return errTooDeep
	}
	for i := 0; t.more(); i++ {
		step := Step{Index: i, InList: true}
		if first == '{' {
			step = Step{Key: string(unquote(t.next()))}
		}
		if err := t.visitObjects(append(path, step), visit); err != nil {
			return err
		}
	}
	if first == '{' {
		visit(path, t.data[start:t.at])
	}
	return nil
}

// Omissions says which members of an object to leave out: a key with a nil value is
// left out, and any other key has the omissions below it. For a list they apply to each item.
type Omissions map[string]Omissions

// AppendWithout appends the value, without white space and without the omitted members.
func (r Raw) AppendWithout(out []byte, omitted Omissions) []byte {
	t := tokens{data: r}
	return t.appendWithout(out, omitted, 0)
}

func (t *tokens) appendWithout(out []byte, omitted Omissions, depth int) []byte {
	first := t.peek()
	if first != '{' && first != '[' || depth > MaxDepth {
		return append(out, t.value()...)
	}
	out = append(out, t.next()...)
	for start := len(out); t.more(); {
		var key []byte
		below := omitted
		if first == '{' {
			var listed bool
			key = t.next()
			if below, listed = omitted[string(key[1:len(key)-1])]; listed && below == nil {
				t.value()
				continue
			}
		}
		if len(out) > start {
			out = append(out, ',')
		}
		if key != nil {
			out = append(append(out, key...), ':')
		}
		out = t.appendWithout(out, below, depth+1)
	}
	return append(out, t.data[t.at-1])
}
