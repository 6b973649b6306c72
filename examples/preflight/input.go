package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// YAML is parsed whole, at many times its size. JSON is streamed, and has no such limit.
const maxYAMLSize = 64 << 20

// input finds the objects in files, directories and standard input.
type input struct {
	stdin     io.Reader
	visit     func(object) error
	report    *report
	documents int
}

func (in *input) readAll(names []string) error {
	for _, name := range names {
		if err := in.read(name); err != nil {
			return err
		}
	}
	if len(names) > 0 && in.documents == 0 {
		return fmt.Errorf("%s: found no document to read", strings.Join(names, ", "))
	}
	return nil
}

func (in *input) read(name string) error {
	if name == "-" {
		return in.readStream("standard input", in.stdin)
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return in.readFile(name)
	}
	// The final separator makes the walk follow a name that is a link.
	return filepath.WalkDir(name+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return in.readFile(path)
		}
		in.report.passOver("not YAML or JSON")
		return nil
	})
}

func (in *input) readFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(in.readStream(name, file), file.Close())
}

// YAML can begin with a bracket too, but then its keys are not in quotes.
var startsAsJSON = regexp.MustCompile(`^\s*(?:\[\s*)?(?:\{\s*["}]|\])`)

// readStream reads JSON values for as long as there are any, and the rest as YAML.
func (in *input) readStream(name string, r io.Reader) error {
	source := bufio.NewReader(decode.Text(r))
	for number := 1; ; number++ {
		if next, _ := source.Peek(source.Size()); !startsAsJSON.Match(next) {
			return in.readYAML(name, source, number-1)
		}
		in.documents++
		if err := readJSON(source, in.visit); err != nil {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

func (in *input) readYAML(name string, r io.Reader, earlier int) error {
	data, err := io.ReadAll(io.LimitReader(r, maxYAMLSize+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxYAMLSize {
		return fmt.Errorf("%s: it has more than %d MiB of YAML; use kubectl's -o json, which is read as a stream", name, maxYAMLSize>>20)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil // YAML would refuse a tab after the last JSON value
	}
	for document, err := range decode.YAML(data) {
		where := fmt.Sprintf("%s: document %d", name, earlier+document.Number)
		if err == nil {
			err = in.readDocument(where, document)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	return nil
}

func (in *input) readDocument(where string, document decode.Document) error {
	in.documents++
	for _, path := range document.Duplicates {
		if path == "kind" {
			return fmt.Errorf("the key %s is there twice; put a line with --- between two objects", text.Quote(path))
		}
		in.report.add(finding{
			Severity: severityWarning, Reason: "DuplicateKey", Object: where, Path: path,
			problem: "the key is given more than once, and the last value wins", remedy: "remove the others",
		})
	}
	data, err := json.Marshal(document.Tree)
	if err != nil {
		return err
	}
	return readJSON(bufio.NewReader(bytes.NewReader(data)), in.visit)
}
