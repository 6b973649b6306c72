package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/nodefit/nodefit/internal/cli/input"
)

// BriefFinding is the six keys that every finding has in JSON.
type BriefFinding struct {
	Severity Severity `json:"severity"`
	Reason   Reason   `json:"reason"`
	Object   string   `json:"object"`
	Feature  string   `json:"feature"`
	Path     string   `json:"path"`
	Message  string   `json:"message"`
}

// Brief returns the six keys.
func (f *Finding) Brief() BriefFinding {
	return BriefFinding{f.Severity, f.Reason, f.Object, f.Feature, f.Path, f.Message()}
}

type fullFinding struct {
	BriefFinding
	File    string `json:"file"`
	Line    int    `json:"line"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
	Check   string `json:"check,omitempty"`
	Node    string `json:"node,omitempty"`
	Already bool   `json:"already,omitempty"`
}

type summary struct {
	Release         string         `json:"release,omitempty"`
	Errors          int            `json:"errors"`
	Warnings        int            `json:"warnings"`
	Ignored         int            `json:"ignored"`
	Files           int            `json:"files"`
	Read            map[string]int `json:"read"`
	PassedOver      map[string]int `json:"passedOver"`
	PassedOverFiles []input.Unused `json:"passedOverFiles"`
	Assumed         []string       `json:"assumed"`
	Notes           []string       `json:"notes"`
}

// summary has no null in it, so that a script need not test for one.
func (r *Report) summary() summary {
	orEmpty := func(counts map[string]int) map[string]int {
		if counts == nil {
			return map[string]int{}
		}
		return counts
	}
	return summary{r.Release, r.Count(Error), r.Count(Warning), r.Ignored, r.Input.Files, orEmpty(r.Read), orEmpty(r.Input.PassedOver),
		append([]input.Unused{}, r.Input.PassedOverFiles...), append([]string{}, r.Assumed...), append([]string{}, r.Notes...)}
}

// JSONWriter writes a JSON document in parts, so that a long list is never held whole. Close reports the first error.
type JSONWriter struct {
	out *bufio.Writer
	err error
}

// NewJSONWriter begins a document.
func NewJSONWriter(w io.Writer) *JSONWriter { return &JSONWriter{out: bufio.NewWriter(w)} }

// Syntax writes punctuation and keys as they are.
func (w *JSONWriter) Syntax(syntax string) { _, _ = w.out.WriteString(syntax) }

func (w *JSONWriter) value(value any) {
	data, err := json.Marshal(value)
	if err != nil && w.err == nil {
		w.err = err
	}
	_, _ = w.out.Write(escapeUnprintable(data))
}

// WriteList writes a list with one finding on each line, in the form that convert gives it.
func WriteList[T any](w *JSONWriter, findings []*Finding, convert func(*Finding) T) {
	separator := "\n"
	w.Syntax("[")
	for _, f := range findings {
		w.Syntax(separator)
		w.value(convert(f))
		separator = ",\n"
	}
	w.Syntax("\n]")
}

// Close ends the line, and flushes.
func (w *JSONWriter) Close() error {
	if w.Syntax("\n"); w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// WriteJSON writes the findings, the result and the summary.
func (r *Report) WriteJSON(out io.Writer) error {
	w := NewJSONWriter(out)
	w.Syntax(`{"findings":`)
	WriteList(w, r.Findings, func(f *Finding) fullFinding {
		return fullFinding{f.Brief(), f.File, f.Line, f.fullProblem(), f.Remedy, f.Check, f.Node, f.Already}
	})
	if r.Result != nil {
		w.Syntax(",\n\"result\":")
		w.value(r.Result)
	}
	w.Syntax(",\n\"summary\":")
	w.value(r.summary())
	w.Syntax("}")
	return w.Close()
}

// escapeUnprintable covers what JSON lets stand and a terminal obeys, such as U+009B.
func escapeUnprintable(data []byte) []byte {
	if !bytes.ContainsFunc(data, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return data
	}
	var escaped []byte
	for _, r := range string(data) {
		if strconv.IsPrint(r) {
			escaped = append(escaped, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
