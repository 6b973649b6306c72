package decode

import (
	"bytes"
	"errors"
)

// A value in a tree takes up to 400 bytes to build. So text that becomes a tree
// may have one value for every few of its bytes, plus an allowance for small files.
const (
	bytesPerValue  = 8
	valueAllowance = 16_000
)

var errTooManyValues = errors.New("it has too many values for a file of this size; no real one has so many that are empty or tiny")

// checkDensity estimates the number of values in JSON or YAML before it is parsed,
// from the punctuation that introduces them. It passes over quoted and block
// scalars, since a ConfigMap may hold a large JSON file as one value.
func checkDensity(data []byte) error {
	values, startsValue := 0, true
	for i := 0; i < len(data); i++ {
		c, spaceFollows := data[i], i+1 == len(data) || data[i+1] <= ' '
		weight := 0
		switch {
		case c <= ' ':
			continue
		case startsValue && (c == '"' || c == '\''):
			i = endOfQuoted(data, i)
		case startsValue && (c == '|' || c == '>'):
			i = endOfBlockScalar(data, i)
		case c == ',' || c == '[' || c == '-' && spaceFollows:
			weight = 1
		case c == ':' || c == '?': // a key and its value
			weight = 2
		case c == '{' || c == '-' && bytes.HasPrefix(data[i:], []byte("---")): // A map or a document costs more than other values.
			weight = 3
		}
		values, startsValue = values+weight, weight > 0 && (spaceFollows || c != ':' || i > 0 && data[i-1] == '"')
	}
	if values > len(data)/bytesPerValue+valueAllowance {
		return errTooManyValues
	}
	return nil
}

// endOfQuoted returns the offset of the quote that closes the one at start.
func endOfQuoted(data []byte, start int) int {
	quote, i := data[start], start+1
	for ; i < len(data); i++ {
		switch {
		case quote == '"' && data[i] == '\\', quote == '\'' && bytes.HasPrefix(data[i:], []byte("''")):
			i++
		case data[i] == quote:
			return i
		}
	}
	return i
}

// endOfBlockScalar returns the offset of the last byte of the lines that are
// indented below the indicator at start, or start itself if there are none.
func endOfBlockScalar(data []byte, start int) int {
	header, rest, _ := bytes.Cut(data[start:min(start+16, len(data))], []byte("\n"))
	if len(rest) == 0 || len(bytes.Trim(header[1:], "+-123456789 \r")) > 0 {
		return start
	}
	indentOf := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " -")) }
	parent, end := indentOf(data[bytes.LastIndexByte(data[:start], '\n')+1:start]), start+len(header)
	for line := range bytes.Lines(data[end+1:]) {
		if content := bytes.TrimLeft(line, " "); len(line)-len(content) <= parent && len(bytes.TrimSpace(content)) > 0 {
			break
		}
		end += len(line)
	}
	return end
}
