// Package input finds Kubernetes objects and kubelet settings in files,
// directories, standard input and a live cluster. Every command reads through it.
//
// A file is cut into pieces (documents, or the items of a large List) by one
// goroutine, the pieces are parsed by several, and the results are handed to
// the caller in the order of the input.
package input

import (
	"errors"
	"io"
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// maxFaults is how many faults are collected before reading stops.
	maxFaults = 100
	// maxKeptText is how much of the objects' own text is kept in order to find the line
	// of a field. For later objects a finding has the line on which the object begins.
	maxKeptText = 16 << 20
)

// Reader reads a command's input, and keeps an account of what it did not use.
type Reader struct {
	Stdin io.Reader
	// StdinName replaces [StandardInput] in findings.
	StdinName string
	// Exclude has the patterns of paths to leave out.
	Exclude []string
	// Live, if set, is read before the files.
	Live *Cluster
	// RefuseKubeletSettings is for a command that takes kubelet settings from a
	// flag. It would otherwise pass them over, and judge other settings.
	RefuseKubeletSettings bool
	// Progress, if set, is called for each object.
	Progress func()

	Summary Summary
	// Faults has what made the input unusable, and Warnings what did not.
	Faults, Warnings []*Problem

	lines    lineFinder
	keptText int
	// settingsFiles has the real paths of the files that were read as kubelet settings.
	settingsFiles []string
}

// Summary says what was read, and what was passed over.
type Summary struct {
	// Files counts the files that were opened.
	Files int
	// PassedOver counts by kind the objects that no check reads.
	PassedOver map[string]int
	// PassedOverFiles names the files and documents that were not used.
	PassedOverFiles []Unused
}

// Unused is a file or a document that was passed over.
type Unused struct {
	File string `json:"file"`
	// Line is set for one document of a file.
	Line int    `json:"line,omitempty"`
	Why  string `json:"why"`
}

// PassOver counts an object that is not judged.
func (r *Reader) PassOver(what string) {
	if r.Summary.PassedOver == nil {
		r.Summary.PassedOver = map[string]int{}
	}
	r.Summary.PassedOver[what]++
}

// event is one result of parsing a piece. At most one of its fields is set.
type event struct {
	object     *Object
	unusedKind string
	unused     *Unused
	fault      *Problem
	warning    *Problem
	// kindless is an item of a large list whose own kind comes after its items.
	kindless *Object
	listEnd  *listEnd
}

// listEnd is the document that the kindless items before it belong to.
type listEnd struct {
	metav1.TypeMeta
	isList bool
}

// parsed is a piece, with what came of it.
type parsed struct {
	*piece
	events []event
	// hasContent is false for a piece of nothing but comments. hasObjects is true for a Kubernetes object or list.
	hasContent, hasObjects bool
}

// Read calls visit for each object that a check can use, in the order of the
// input. An error from visit is recorded as a fault of that object.
func (r *Reader) Read(names []string, visit func(*Object) error) {
	var kindless []*Object
	var hasContent, hasObjects, anyObjects bool
	for result := range InOrder(r.pieces(names), r.parse) {
		hasContent, hasObjects = hasContent || result.hasContent, hasObjects || result.hasObjects
		if result.endsFile {
			r.Summary.Files++
		}
		if input := result.endsInput; input != nil {
			if !input.mayBeEmpty && (!hasContent || input.isDirectory && !hasObjects) {
				r.Faults = append(r.Faults, input.emptiness())
			}
			hasContent, hasObjects, anyObjects = false, false, anyObjects || hasObjects
		}
		for _, e := range result.events {
			switch {
			case e.kindless != nil:
				kindless = append(kindless, e.kindless)
			case e.listEnd != nil:
				r.handleKindless(kindless, e.listEnd, visit)
				kindless = nil
			default:
				r.handle(e, visit)
			}
		}
		if len(r.Faults) >= maxFaults {
			r.Faults = append(r.Faults[:maxFaults], &Problem{Problem: "reading stopped after 100 faults", Remedy: "fix these first"})
			return
		}
	}
	if !anyObjects && len(r.Faults) == 0 && len(names) > 0 {
		r.Faults = append(r.Faults, &Problem{Problem: "the input has no Kubernetes object to judge", Remedy: "render a chart or a kustomization first, and pipe the result to -"})
	}
}

func (r *Reader) handleKindless(items []*Object, end *listEnd, visit func(*Object) error) {
	switch {
	case !end.isList: // The items are a part of something else, which has its own event.
	case !isCustomGroup(end.GroupVersionKind().Group):
		for _, item := range items {
			item.TypeMeta = itemKindOf(end.TypeMeta)
			r.handle(r.classify(item), visit)
		}
	case len(items) > 0:
		r.PassOver(end.Kind)
	}
}

func (r *Reader) handle(e event, visit func(*Object) error) {
	if r.Progress != nil && (e.object != nil || e.unusedKind != "") {
		r.Progress()
	}
	switch {
	case e.object != nil:
		if err := visit(e.object); err != nil {
			r.Reject(e.object, err)
		}
		r.limitKeptText(e.object)
	case e.unusedKind != "":
		r.PassOver(e.unusedKind)
	case e.unused != nil:
		r.Summary.PassedOverFiles = append(r.Summary.PassedOverFiles, *e.unused)
	case e.fault != nil:
		r.Faults = append(r.Faults, e.fault)
	case e.warning != nil:
		r.Warnings = append(r.Warnings, e.warning)
	}
}

// Reject records that an object cannot be used. That is a fault, unless the
// object is an unrendered template that was found by walking a directory.
func (r *Reader) Reject(o *Object, err error) { r.handle(o.rejection(err), nil) }

func (r *Reader) limitKeptText(o *Object) {
	if !o.source.kept && r.keptText < maxKeptText {
		o.source.kept, r.keptText = true, r.keptText+len(o.source.text)
	}
	if !o.source.kept {
		o.source, o.at = nil, nil
	}
}

// pieces cuts all of the input into pieces.
func (r *Reader) pieces(names []string) iter.Seq[*piece] {
	return func(yield func(*piece) bool) {
		if r.Live != nil && !r.Live.pieces(yield) {
			return
		}
		for f := range r.files(names, isManifestName) {
			if !r.cut(f, yield) {
				return
			}
		}
	}
}

func (r *Reader) cut(f *file, yield func(*piece) bool) bool {
	switch {
	case f.endsInput != nil:
		return yield(&piece{endsInput: f.endsInput})
	case f.unusedBecause != "" || f.err != nil:
		return yield(&piece{file: f, err: f.err})
	}
	content, err := f.open(r.Stdin)
	if err != nil {
		return yield(&piece{file: f, err: err})
	}
	defer func() { _ = content.Close() }() // Nothing was written, so nothing can be lost.
	return !errors.Is(split(f, content, yield), errStopped) && yield(&piece{endsFile: true})
}
