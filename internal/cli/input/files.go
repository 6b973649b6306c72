package input

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// StandardInput is the name under which "-" is reported.
const StandardInput = "standard input"

// NotManifestName is why a file is passed over for its name alone.
const NotManifestName = "not YAML or JSON"

// file is one step of the walk over a command's arguments.
type file struct {
	name string
	// walked is true if the file was found in a directory, and was not itself named.
	walked, isStdin bool
	// unusedBecause or err is set for a file that is not to be opened.
	unusedBecause string
	err           error
	// endsInput marks the end of all that one argument stands for. No other field is then set.
	endsInput *argument
}

type argument struct {
	name        string
	isDirectory bool
	// mayBeEmpty is true if it was excluded, or has something that was read under another name.
	mayBeEmpty bool
}

func (a *argument) emptiness() *Problem {
	if a.isDirectory {
		return &Problem{File: a.name, Problem: "the directory has no document that can be used", Remedy: "name the files, to learn what is wrong with each"}
	}
	return &Problem{File: a.name, Problem: "it has no document", Remedy: "the command that wrote it has probably failed"}
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

// walker follows symbolic links, and visits each real file and directory once.
type walker struct {
	exclude []string
	wants   func(name string) bool
	seen    map[string]bool
	yield   func(*file) bool
	// repeated is true once the present argument has led to something that was already read.
	repeated bool
}

// files yields the files that the arguments stand for. Of those in a directory, it opens only the ones whose names are wanted.
func (r *Reader) files(names []string, wants func(name string) bool) iter.Seq[*file] {
	return func(yield func(*file) bool) {
		w := walker{exclude: r.Exclude, wants: wants, seen: map[string]bool{}, yield: yield}
		// A file that is named is read as such, even if a directory before it has it too.
		named := map[string]bool{}
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				w.seen[realPath(name)] = true
			}
		}
		for _, name := range names {
			info, err := os.Stat(name)
			isDirectory := name != "-" && err == nil && info.IsDir()
			var goOn bool
			switch w.repeated = false; {
			case name == "-":
				name, w.repeated, named["-"] = cmp.Or(r.StdinName, StandardInput), named["-"], true
				goOn = w.repeated || yield(&file{name: name, isStdin: true})
			case w.isExcluded(name):
				w.repeated, goOn = true, yield(&file{name: name, unusedBecause: "excluded"})
			case isDirectory:
				goOn = w.directory(name)
			default:
				w.repeated, named[realPath(name)] = named[realPath(name)], true
				goOn = w.repeated || yield(&file{name: name, err: err})
			}
			if !goOn || !yield(&file{endsInput: &argument{name, isDirectory, w.repeated}}) {
				return
			}
		}
	}
}

// realPath is the same for every name of one file. For a pipe, which has no path, it is the name.
func realPath(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil {
		return name
	}
	return resolved
}

func (w *walker) isFirstVisit(name string) bool {
	resolved := realPath(name)
	first := !w.seen[resolved]
	w.seen[resolved], w.repeated = true, w.repeated || !first
	return first
}

// isExcluded matches a pattern against the path and against each of its ends, so that
// "charts" and "charts/*/templates" work wherever the walk began.
func (w *walker) isExcluded(name string) bool {
	return slices.ContainsFunc(w.exclude, func(pattern string) bool {
		pattern, path := filepath.ToSlash(filepath.Clean(pattern)), strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name)), "/")
		return doublestar.MatchUnvalidated("**/"+strings.TrimPrefix(pattern, "/")+"/**", path)
	})
}

func (w *walker) directory(name string) bool {
	if !w.isFirstVisit(name) {
		return true
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return w.yield(&file{name: name, err: err})
	}
	for _, entry := range entries {
		// A mounted ConfigMap keeps its files in a directory such as ..data, and links to each of them.
		if !strings.HasPrefix(entry.Name(), "..") && !w.entry(filepath.Join(name, entry.Name())) {
			return false
		}
	}
	return true
}

func (w *walker) entry(name string) bool {
	f := &file{name: name, walked: true}
	switch info, err := os.Stat(name); {
	case w.isExcluded(name):
		f.unusedBecause = "excluded"
	case errors.Is(err, fs.ErrPermission):
		f.err = err
	case err != nil:
		f.unusedBecause = "a link that leads nowhere"
	case info.IsDir() && info.Name() != ".git":
		return w.directory(name)
	case !info.Mode().IsRegular() || !w.wants(name):
		f.unusedBecause = NotManifestName
	case !w.isFirstVisit(name):
		return true
	}
	return w.yield(f)
}

// open returns the file's content, decompressed if it is gzip.
func (f *file) open(stdin io.Reader) (_ io.ReadCloser, err error) {
	stored := io.NopCloser(stdin)
	if !f.isStdin {
		if stored, err = os.Open(f.name); err != nil {
			return nil, err
		}
	}
	buffered := bufio.NewReaderSize(stored, 64<<10)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, errors.Join(err, stored.Close())
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{content, stored}, nil
}
