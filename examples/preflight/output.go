package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/nodefit/nodefit/internal/text"
)

// printer keeps what it is given from acting on a terminal. Flush reports any failed write.
type printer struct{ *bufio.Writer }

func (p printer) line(format string, args ...any) {
	_, _ = p.WriteString(text.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p printer) lines(lines []string) {
	for _, line := range lines {
		p.line("%s", line)
	}
}

func (p printer) detail(label, value string) {
	if value != "" {
		p.line("  %-8s %s", label, value)
	}
}

// folded is a finding, and how many pods of its workload and nodes have the same.
type folded struct {
	*finding
	pods  int
	nodes map[string]bool
}

func fold(findings []*finding) (groups []*folded) {
	byKey := map[[7]string]*folded{}
	for _, f := range findings {
		key := [7]string{f.owner, f.Severity, f.Feature, f.Path, strings.Join(f.morePaths, " "), f.problem, f.remedy}
		group := byKey[key]
		if group == nil {
			group = &folded{finding: f}
			if groups = append(groups, group); f.owner != "" {
				byKey[key] = group
			}
		}
		if group.pods++; f.node != group.node {
			if group.nodes == nil {
				group.nodes = map[string]bool{}
			}
			group.nodes[f.node] = true
		}
	}
	return groups
}

func (r *report) writeText(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	if p.lines(r.heading); len(r.heading) > 0 {
		p.line("")
	}
	for _, f := range fold(r.findings) {
		object := f.Object
		if f.pods > 1 {
			object += fmt.Sprintf(" and %s of %s", text.Count(f.pods-1, "more pod"), f.owner)
		}
		statement := f.statement()
		if len(f.nodes) > 0 {
			statement += ", like " + text.Count(len(f.nodes), "other node")
		}
		p.line("%-10s %s", strings.ToUpper(f.Severity), object)
		p.detail("field", strings.Join(slices.Concat([]string{f.Path}, f.morePaths), ", "))
		p.detail("feature", f.Feature)
		p.detail("found", statement)
		p.detail("remedy", f.remedy)
		p.line("")
	}
	p.lines(r.closing())
	return p.Flush()
}

// writeJSON puts the findings on stdout, one on a line, and the remarks on stderr.
func (r *report) writeJSON(stdout, stderr io.Writer) error {
	out := bufio.NewWriter(stdout)
	separator := "\n"
	_, _ = out.WriteString(`{"findings":[`)
	for _, f := range r.findings {
		written := *f
		written.Message = f.message()
		data, err := json.Marshal(written)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(escapeUnprintable(data))
		separator = ",\n"
	}
	_, _ = out.WriteString("\n]}\n")
	remarks := printer{bufio.NewWriter(stderr)}
	remarks.lines(slices.Concat(r.heading, r.closing()))
	return errors.Join(out.Flush(), remarks.Flush())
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
