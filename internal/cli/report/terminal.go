package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// Terminal describes where text goes. The zero value is a file or a pipe.
type Terminal struct {
	// Width is the number of columns, or 0 if lines are not to be broken.
	Width  int
	Colour bool
}

// TerminalOf asks whether a stream is a terminal. It honours NO_COLOR.
func TerminalOf(stream io.Writer) Terminal {
	file, isFile := stream.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return Terminal{}
	}
	const narrowest = 40
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return Terminal{Width: max(width, narrowest), Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Progress shows on one line of a terminal how far long work has come, and is silent elsewhere.
type Progress struct {
	terminal io.Writer
	phase    string
	done     int
	next     time.Time
	shown    bool
}

// NewProgress returns a Progress that waits for an interval before each update, so that short work shows nothing.
func NewProgress(stderr io.Writer, terminal Terminal) *Progress {
	if terminal.Width == 0 {
		return &Progress{}
	}
	return &Progress{terminal: stderr, next: time.Now().Add(progressInterval)}
}

const progressInterval = 200 * time.Millisecond

// Counter returns a function to call for each object of a phase, such as "Read".
func (p *Progress) Counter(phase string) func() {
	p.phase, p.done = phase, 0
	return func() {
		if p.done++; p.terminal != nil && time.Now().After(p.next) {
			_, _ = fmt.Fprintf(p.terminal, "\r\x1b[K%s %d objects", p.phase, p.done)
			p.next, p.shown = time.Now().Add(progressInterval), true
		}
	}
}

// Finish clears the line.
func (p *Progress) Finish() {
	if p.shown {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
		p.shown = false
	}
}
