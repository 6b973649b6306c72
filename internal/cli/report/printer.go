package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/nodefit/nodefit/internal/text"
)

// Style is the code of a terminal's text attribute.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "1;33"
)

// Cell is text in one style.
type Cell struct {
	Text  string
	Style Style
}

// Printer writes text that cannot act on a terminal. Flush reports any failed write.
type Printer struct {
	*bufio.Writer
	Terminal
}

// NewPrinter returns a printer for a terminal, or with the zero Terminal for a file or a pipe.
func NewPrinter(w io.Writer, terminal Terminal) *Printer {
	return &Printer{bufio.NewWriter(w), terminal}
}

// Cells prints one line.
func (p *Printer) Cells(cells ...Cell) {
	for _, cell := range cells {
		if cell.Text = text.Printable(cell.Text); p.Colour && cell.Style != Plain {
			cell.Text = "\x1b[" + string(cell.Style) + "m" + cell.Text + "\x1b[0m"
		}
		_, _ = p.WriteString(cell.Text)
	}
	_ = p.WriteByte('\n')
}

// Lines prints each line, wrapped to the width of a terminal.
func (p *Printer) Lines(lines ...string) {
	for _, line := range lines {
		p.hanging("", "  ", line)
	}
}

// Detail prints a value after a label, unless the value is empty.
func (p *Printer) Detail(label, value string) {
	if prefix := fmt.Sprintf("  %-8s ", label); value != "" {
		p.hanging(prefix, strings.Repeat(" ", len(prefix)), value)
	}
}

// hanging breaks a line between words, and indents the parts after the first.
func (p *Printer) hanging(prefix, indent, line string) {
	for p.Width > 0 && len(prefix)+len(line) > p.Width {
		cut := strings.LastIndexByte(line[:max(0, p.Width-len(prefix))], ' ')
		if cut <= 0 {
			cut = strings.IndexByte(line[1:], ' ') + 1
		}
		if cut <= 0 {
			break
		}
		p.Cells(Cell{prefix, Faint}, Cell{Text: line[:cut]})
		if prefix, line = indent, line[cut+1:]; line == "" {
			return
		}
	}
	if prefix == "" {
		p.Cells(Cell{Text: line})
	} else {
		p.Cells(Cell{prefix, Faint}, Cell{Text: line})
	}
}

// Table prints aligned columns below a header.
func (p *Printer) Table(header []string, rows [][]Cell) {
	all := [][]Cell{nil}
	for _, title := range header {
		all[0] = append(all[0], Cell{title, Faint})
	}
	all = append(all, rows...)
	widthOf := func(cell Cell) int { return utf8.RuneCountInString(text.Printable(cell.Text)) }
	widths := make([]int, len(header))
	for _, row := range all {
		for i, cell := range row {
			widths[i] = max(widths[i], widthOf(cell))
		}
	}
	for _, row := range all {
		var line []Cell
		for i, cell := range row {
			line = append(line, cell, Cell{Text: strings.Repeat(" ", widths[i]-widthOf(cell)+2)})
		}
		for len(line) > 0 && strings.TrimSpace(line[len(line)-1].Text) == "" {
			line = line[:len(line)-1]
		}
		p.Cells(line...)
	}
}

// Some writes "a, b, c", or with more names than most, "a, b and 7 more".
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
}
