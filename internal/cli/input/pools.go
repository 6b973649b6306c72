package input

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/kubeletconfig/providers"
)

// Pool is the kubelet settings that a file gives to one group of nodes.
type Pool struct {
	providers.Pool
	*SettingsFile
}

// SettingsFile is the text of a file of kubelet settings.
type SettingsFile struct {
	File string
	Text []byte
}

// ReadSettingsFile reads one file of kubelet settings, or standard input for "-".
func (r *Reader) ReadSettingsFile(name string) (*SettingsFile, error) {
	f := &file{name: name}
	if name == "-" {
		f = &file{name: StandardInput, isStdin: true}
	}
	read, err := r.readSettings(f)
	if err != nil {
		problem := problemOf(err)
		problem.File = f.name
		return nil, problem
	}
	return read, nil
}

func (r *Reader) readSettings(f *file) (*SettingsFile, error) {
	content, err := f.open(r.Stdin)
	if err != nil {
		return nil, err
	}
	r.Summary.Files, r.settingsFiles = r.Summary.Files+1, append(r.settingsFiles, realPath(f.name))
	data, err := io.ReadAll(io.LimitReader(decode.Text(content), providers.MaxSize+1))
	if err = errors.Join(err, content.Close()); err == nil && len(bytes.TrimSpace(data)) == 0 {
		err = (&argument{}).emptiness()
	}
	return &SettingsFile{f.name, data}, err
}

// ReadPools finds the kubelet settings in files and directories. Those have no
// usual extension, so every file of a directory is tried.
func (r *Reader) ReadPools(names []string) (pools []Pool) {
	before, faultsBefore := 0, 0
	for f := range r.files(names, func(string) bool { return true }) {
		switch {
		case f.endsInput != nil:
			if !f.endsInput.mayBeEmpty && len(pools) == before && len(r.Faults) == faultsBefore {
				r.Faults = append(r.Faults, &Problem{File: f.endsInput.name, Problem: "no file there has kubelet settings that can be read", Remedy: "name a file, to learn why"})
			}
			before, faultsBefore = len(pools), len(r.Faults)
		case f.unusedBecause != "":
			r.handle(event{unused: &Unused{File: f.name, Why: f.unusedBecause}}, nil)
		default:
			pools = append(pools, r.poolsOf(f)...)
		}
	}
	return pools
}

func (r *Reader) poolsOf(f *file) (pools []Pool) {
	var found []providers.Pool
	read, err := r.readSettings(f)
	if err == nil {
		found, err = providers.Find(read.Text)
	}
	for _, pool := range found {
		pools = append(pools, Pool{pool, read})
	}
	if err == nil {
		return pools
	}
	problem := problemOf(err)
	problem.File = f.name
	switch {
	case !f.walked || read == nil:
		r.Faults = append(r.Faults, problem)
	case errors.Is(err, providers.ErrNoSettings) || !mentionsKubelet.Match(read.Text):
		r.handle(event{unused: &Unused{File: f.name, Why: "no kubelet settings"}}, nil)
	case errors.Is(err, providers.ErrUnreadable):
		problem.Reason, problem.Object = "NotRead", f.name
		r.Warnings = append(r.Warnings, problem)
	case templateAction.Match(read.Text):
		r.handle(event{unused: &Unused{File: f.name, Why: unrendered}}, nil)
	case isManifestName(f.name):
		r.Faults = append(r.Faults, problem)
	default:
		r.handle(event{unused: &Unused{File: f.name, Why: "no kubelet settings"}}, nil)
	}
	return nil
}

// LineOf returns the line on which a setting or a flag is named, looking first below the name of
// its pool, or 0. It searches the text, since installers nest settings in strings, lists and MIME parts.
func (f *SettingsFile) LineOf(pool string, keys ...string) int {
	for _, start := range []int{bytes.Index(f.Text, []byte("name: "+pool[strings.LastIndexAny(pool, "/ ")+1:])), 0} {
		at, found := max(start, 0), false
		for _, key := range keys {
			if offset := indexOfWord(f.Text[at:], key); offset >= 0 {
				at, found = at+offset, true
			} else {
				break
			}
		}
		if found {
			return 1 + countLines(f.Text[:at])
		}
	}
	return 0
}

// indexOfWord passes over a match that is in a comment, or is a part of a longer name.
func indexOfWord(content []byte, word string) int {
	isLetter := func(line []byte, i int) bool {
		return i >= 0 && i < len(line) && 'a' <= line[i]|0x20 && line[i]|0x20 <= 'z'
	}
	offset := 0
	for line := range bytes.Lines(content) {
		if i := bytes.Index(line, []byte(word)); i >= 0 && !isBlankOrComment(line) && !isLetter(line, i-1) && !isLetter(line, i+len(word)) {
			return offset + i
		}
		offset += len(line)
	}
	return -1
}
