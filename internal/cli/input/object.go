package input

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/decode"
)

// Object is one Kubernetes object, still in JSON.
type Object struct {
	metav1.TypeMeta
	// Name is the generateName if the object has no name.
	Name, Namespace string
	// JSON lacks the bulky fields that no check reads, if the object came from an API server.
	JSON decode.Raw
	// Templates has the pod templates of a custom resource. Other kinds have none here.
	Templates []inference.Template
	File      string
	Line      int

	stored, walked bool
	// document and item say where the object is in its file, and at where it is in source.
	document int
	item     string
	at       decode.Path
	// source is nil once too much text has been kept.
	source  *source
	shelved shelfPlace
}

// NameOf returns a name like Pod/default/web, or Node/a.
func NameOf(kind, namespace, name string) string {
	if name = cmp.Or(name, "(unnamed)"); namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + namespace + "/" + name
}

func (o *Object) String() string { return NameOf(o.Kind, o.Namespace, o.Name) }

// Place returns a form like "app.yaml:12".
func (o *Object) Place() string {
	if o.File == "" {
		return "the live cluster"
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// IsStored reports whether the object came from an API server, and so has its defaults.
func (o *Object) IsStored() bool { return o.stored }

// Is reports whether the object is of a built-in kind.
func (o *Object) Is(kind string) bool { return o.Kind == kind && o.Templates == nil }

// Unstructured decodes the object.
func (o *Object) Unstructured() (*unstructured.Unstructured, error) {
	var decoded unstructured.Unstructured
	if err := decode.JSON(o.JSON, &decoded.Object); err != nil {
		return nil, err
	}
	decoded.SetGroupVersionKind(o.GroupVersionKind())
	return &decoded, nil
}

// Equals ignores the order of keys, and the kind, which the items of a list may lack.
func (o *Object) Equals(other *Object) bool {
	if bytes.Equal(o.JSON, other.JSON) {
		return true
	}
	a, errA := o.Unstructured()
	b, errB := other.Unstructured()
	return errA == nil && errB == nil && reflect.DeepEqual(a, b)
}

// LineOf returns the line of a field, or of the nearest field above it that is there.
func (o *Object) LineOf(field string) int {
	if o.source == nil || o.Line == 0 || field == "" {
		return o.Line
	}
	return o.source.lineOf(slices.Concat(o.at, decode.ParsePath(field)))
}

// source is the text of a piece, as it is in its file.
type source struct {
	text      []byte
	firstLine int
	isYAML    bool
	kept      bool
	finder    *lineFinder
}

// lineFinder keeps the YAML that was last asked about, since findings come in the order of the input.
type lineFinder struct {
	mutex    sync.Mutex
	source   *source
	document decode.Document
}

func (s *source) lineOf(path decode.Path) int {
	if !s.isYAML {
		return s.firstLine + countLines(s.text[:decode.Raw(s.text).Nearest(path).OffsetIn(s.text)])
	}
	s.finder.mutex.Lock()
	defer s.finder.mutex.Unlock()
	if s.finder.source != s {
		for document, err := range decode.YAML(s.text) {
			if err == nil { // It was parsed without an error when it was read.
				s.finder.source, s.finder.document = s, document
			}
		}
	}
	return s.firstLine - 1 + s.finder.document.Line(path)
}
