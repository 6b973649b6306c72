package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/decode"
)

const maxListDepth = 4

// parser turns one piece into events. Several run at once, so it changes nothing in the Reader.
type parser struct {
	*Reader
	parsed
	source *source
}

func (r *Reader) parse(from *piece) parsed {
	p := parser{Reader: r, parsed: parsed{piece: from, hasContent: from.err != nil}}
	switch {
	case from.warning != nil:
		p.add(event{warning: from.warning})
	case from.file == nil:
	case from.file.unusedBecause != "":
		p.add(event{unused: &Unused{File: from.file.name, Why: from.file.unusedBecause}})
	case from.err != nil:
		p.add(from.unreadable(from.err))
	default:
		p.parseText()
	}
	return p.parsed
}

func (p *parser) add(e event) { p.events = append(p.events, e) }

func (p *parser) parseText() {
	// After a line of dashes, JSON is still JSON: YAML would refuse its tabs and some of its escapes.
	if body := bytes.TrimPrefix(p.text, []byte("---")); p.isJSON || startsAsJSON.Match(body) && json.Valid(body) {
		p.source = &source{text: body, firstLine: p.line, finder: &p.lines}
		p.parseValue(body, nil, nil)
		return
	}
	p.source = &source{text: p.text, firstLine: p.line - countLines(p.anchors), isYAML: true, finder: &p.lines}
	if p.anchors != nil {
		p.source.text = slices.Concat(p.anchors, p.text)
	}
	for document, err := range decode.YAML(p.source.text) {
		var root decode.Path
		var data []byte
		if err == nil {
			document.Tree, root = p.unwrapItem(document.Tree)
			data, err = json.Marshal(document.Tree)
		}
		if err != nil {
			p.hasContent = true
			p.add(p.unreadable(yamlProblem(err, p.source.firstLine)))
			return
		}
		if p.reportDuplicates(document, root) {
			p.parseValue(data, root, &document)
		}
	}
}

// unwrapItem takes an item out of the list of one that its text is, or out of the text before it.
func (p *parser) unwrapItem(tree any) (item any, path decode.Path) {
	if p.role != listItem {
		return tree, nil
	}
	if withAnchors, isObject := tree.(map[string]any); isObject {
		tree, path = withAnchors["items"], decode.Path{{Key: "items"}}
	}
	if items, _ := tree.([]any); len(items) > 0 {
		return items[len(items)-1], append(path, decode.Step{Index: len(items) - 1, InList: true})
	}
	return nil, nil
}

// reportDuplicates returns false if the document is two objects run together.
func (p *parser) reportDuplicates(document decode.Document, root decode.Path) bool {
	for _, path := range document.Duplicates {
		problem := &Problem{File: p.file.name, Document: p.document, Line: p.source.firstLine - 1 + document.Line(decode.ParsePath(path)), Path: path}
		if below, isOfItem := strings.CutPrefix(path, root.String()); !isOfItem {
			continue
		} else if p.role == listItem {
			problem.Path = fmt.Sprintf("items[%d]%s", p.index, below)
		}
		if problem.Path == "kind" {
			p.hasContent, problem.Problem, problem.Remedy = true, "the key is there twice", "put a line with --- between two objects"
			p.add(p.unreadable(problem))
			return false
		}
		problem.Reason, problem.Problem, problem.Remedy = "DuplicateKey", "the key is given more than once, and the last value wins", "remove the others"
		if tree, _ := document.Tree.(map[string]any); !p.file.walked || p.role == listItem || tree["kind"] != nil {
			p.add(event{warning: problem})
		}
	}
	return true
}

// value is a JSON value of a piece, which may be an object, a list or neither.
type value struct {
	data decode.Raw
	// at is where it is in the piece's text, and item where it is in its document, like items[3].
	at   decode.Path
	item string
	line int
	// kind is what it gets if it names no kind.
	kind  metav1.TypeMeta
	depth int
}

func (p *parser) parseValue(data decode.Raw, root decode.Path, document *decode.Document) {
	p.hasContent = true
	v := value{data: bytes.TrimSpace(data), at: root, kind: p.itemKind, line: p.line + countLines(data[:len(data)-len(bytes.TrimLeftFunc(data, unicode.IsSpace))])}
	if document != nil {
		v.line = p.source.firstLine - 1 + document.Line(root)
	}
	if p.role == listItem {
		v.item, v.depth = fmt.Sprintf("items[%d]", p.index), 1
	}
	p.visit(v, document)
}

func (p *parser) visit(v value, document *decode.Document) {
	h := readHeader(v.data)
	o := &Object{TypeMeta: h.TypeMeta, Name: h.name(), Namespace: h.metadata.At("namespace").Text(), File: p.file.name, Line: v.line,
		JSON: v.data, stored: h.isStored(), walked: p.file.walked, document: p.document, item: v.item, at: v.at, source: p.source}
	if o.File == "" { // A live cluster has no lines.
		o.Line = 0
	}
	if o.Kind == "" && h.isObject && v.depth > 0 {
		o.TypeMeta = v.kind
	}
	isArray := v.data[0] == '[' && v.depth == 0
	isList := isArray || h.isList()
	if p.role == restOfList {
		p.add(event{listEnd: &listEnd{h.TypeMeta, isList}})
	}
	switch {
	case h.err != nil:
		p.add(o.notAnObject(h.err))
	case isList:
		p.visitItems(v, h, o, document)
	case !h.isObject:
		p.add(o.notAnObject(errors.New("it is not a Kubernetes object")))
	case o.Kind == "" && p.role == listItem && v.depth == 1:
		o.compact()
		p.add(event{kindless: o})
	case o.Kind == "" && v.depth == 0 && isToolOutput(v.data):
		p.hasContent = false
		p.add(event{unused: &Unused{o.File, o.Line, "a tool's messages"}})
	case o.Kind == "" && v.depth == 0 && o.APIVersion == "v1" && h.items != nil:
		p.add(o.rejection(&Problem{Problem: "the list has items and no kind, so the file was probably cut off", Remedy: "write it again"}))
	default:
		e := p.classify(o)
		p.hasObjects = p.hasObjects || e.unused == nil
		p.add(e)
	}
}

func (p *parser) visitItems(list value, h header, o *Object, document *decode.Document) {
	items, at, prefix := list.data, list.at, list.item
	if h.isObject {
		items, at, prefix = h.items, append(slices.Clone(at), decode.Step{Key: "items"}), strings.TrimPrefix(prefix+".items", ".")
	}
	p.hasObjects = p.hasObjects || h.isObject || !p.file.walked
	switch {
	case list.depth >= maxListDepth:
		p.add(o.rejection(fmt.Errorf("lists are nested more than %d deep", maxListDepth)))
		return
	case !items.IsBlank() && items[0] != '[':
		p.add(o.rejection(errors.New("its items are not a list")))
		return
	case !h.isObject && p.file.walked && !hasOnlyObjects(items):
		p.add(o.notAnObject(nil))
		return
	}
	index, counted, line := 0, 0, list.line
	for data := range items.Items() {
		item := value{data: data, at: append(slices.Clone(at), decode.Step{Index: index, InList: true}), item: fmt.Sprintf("%s[%d]", prefix, index),
			kind: itemKindOf(h.TypeMeta), depth: list.depth + 1}
		if document != nil {
			item.line = p.source.firstLine - 1 + document.Line(item.at)
		} else {
			offset := data.OffsetIn(list.data)
			line, counted = line+countLines(list.data[counted:offset]), offset
			item.line = line
		}
		p.visit(item, document)
		index++
	}
}

// isToolOutput recognises the lines that Helm prints above the manifests, such as
// "Pulled:" and "Digest:". No key of a Kubernetes object begins with a capital.
func isToolOutput(data decode.Raw) (found bool) {
	for key := range data.Members() {
		if found = key != "" && unicode.IsUpper(rune(key[0])) && key != "Kind"; !found {
			break
		}
	}
	return found
}
