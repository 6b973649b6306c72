package main

import (
	"fmt"
	"io"
	"io/fs"
)

const objectsPerUpdate = 2000

// progress counts objects on one line of a terminal, and is silent elsewhere.
type progress struct {
	terminal io.Writer
	objects  int
}

func newProgress(stderr io.Writer) *progress {
	if file, ok := stderr.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
			return &progress{terminal: stderr}
		}
	}
	return &progress{terminal: io.Discard}
}

func (p *progress) tick() {
	if p.objects++; p.objects%objectsPerUpdate == 0 {
		_, _ = fmt.Fprintf(p.terminal, "\rRead %d objects", p.objects)
	}
}

func (p *progress) finish() {
	if p.objects >= objectsPerUpdate {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
	}
}
