package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
)

// Problem is something wrong with the input. Any part but Problem may be empty.
type Problem struct {
	// Reason names the kind of a warning.
	Reason          string
	File            string
	Document, Line  int
	Object, Path    string
	Problem, Remedy string
}

// Error returns a form like "app.yaml:12: Pod/web: spec.containers: it must be a list".
func (p *Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
	}
	message := strings.Join(slices.DeleteFunc([]string{place, p.Object, p.Path, p.Problem}, func(part string) bool { return part == "" }), ": ")
	if p.Remedy != "" {
		message += "; " + p.Remedy
	}
	return message
}

// problemOf takes the field out of an error that names one.
func problemOf(err error) *Problem {
	var problem *Problem
	var inField *decode.FieldError
	var ofFile *fs.PathError
	switch {
	case errors.As(err, &problem):
		copied := *problem
		return &copied
	case errors.As(err, &inField) && len(inField.Path) < decode.MaxDepth:
		return &Problem{Path: inField.Path.String(), Problem: inField.Err.Error()}
	case errors.As(err, &ofFile):
		return &Problem{Problem: "it cannot be read: " + ofFile.Err.Error()}
	}
	return &Problem{Problem: err.Error()}
}

const (
	unrendered    = "an unrendered template"
	renderRemedy  = "render it first, for example with helm template or envsubst, and pipe the result to -"
	notKubernetes = "not a Kubernetes object"
)

var (
	// templateAction is the start of a Go or Jinja action, and placeholder also that of a variable.
	templateAction = regexp.MustCompile(`\{\{-?\s*[.$a-zA-Z/"(]|\{%`)
	placeholder    = regexp.MustCompile(`\{\{|\$[{(A-Z]`)
	mentionsKind   = regexp.MustCompile(`\bkind["']?\s*:`)
)

// rejection is the event for an object that cannot be used.
func (o *Object) rejection(err error) event {
	problem := problemOf(err)
	problem.File, problem.Document, problem.Line, problem.Object = o.File, o.document, o.LineOf(problem.Path), o.item
	if o.Kind != "" {
		problem.Object = o.String()
	}
	if value := o.JSON.Nearest(decode.ParsePath(problem.Path)); placeholder.MatchString(value.Text()) {
		if o.walked {
			return event{unused: &Unused{o.File, o.Line, unrendered}}
		}
		problem.Remedy = "it is " + unrendered + "; " + renderRemedy
	}
	return event{fault: problem}
}

// notAnObject passes over a document that was found in a directory, and is a fault anywhere else.
func (o *Object) notAnObject(err error) event {
	looksLikeOne := o.APIVersion != "" && o.JSON.At("metadata") != nil && o.JSON.At("spec") != nil
	if !o.walked || looksLikeOne {
		return o.rejection(err)
	}
	if o.item != "" || o.document == 1 {
		return event{unused: &Unused{File: o.File, Why: notKubernetes}}
	}
	return event{unused: &Unused{o.File, o.Line, notKubernetes}}
}

// unreadable is the event for a piece that cannot be parsed. In a directory, only
// what was meant as a finished Kubernetes object is a fault.
func (p *piece) unreadable(err error) event {
	problem := problemOf(err)
	problem.File, problem.Document, problem.Line = p.file.name, p.document, cmp.Or(problem.Line, p.line)
	action := templateAction.FindIndex(p.text)
	if p.role == listItem || len(p.text) > wholeDocumentSize {
		return event{fault: problem} // Only a dump is that large.
	}
	switch isText := !bytes.ContainsRune(p.text, 0); {
	case p.text == nil:
	case p.file.walked && isText && action != nil:
		return event{unused: &Unused{File: p.file.name, Why: unrendered}}
	case p.file.walked && (!isText || !bytes.Contains(p.text, []byte("apiVersion")) || !mentionsKind.Match(p.text) && !bytes.Contains(p.text, []byte("items"))):
		return event{unused: &Unused{File: p.file.name, Why: notKubernetes}}
	case !isText:
		problem.Line, problem.Problem, problem.Remedy = 0, "it is not text", "give YAML or JSON, in UTF-8 or with a byte order mark"
	case action != nil && p.line+countLines(p.text[:action[0]]) <= problem.Line+1:
		problem.Line, problem.Problem, problem.Remedy = p.line+countLines(p.text[:action[0]]), "it is "+unrendered+", such as one of a Helm chart", renderRemedy
	}
	return event{fault: problem}
}

var (
	leadingLine = regexp.MustCompile(`\A(?:yaml: )?(?:line (\d+): )?`)
	anyLine     = regexp.MustCompile(`\bline \d+`)
)

// yamlCauses has the likely cause of each complaint that the YAML parser often makes.
var yamlCauses = strings.NewReplacer(
	"did not find expected key", "a line of the block that begins here is indented wrongly",
	"did not find expected '-' indicator", "a line of the list that begins here is indented wrongly",
	"mapping values are not allowed in this context", "the line is indented too far, or its value has a colon and needs quotes",
	"could not find expected ':'", "a key has no colon and space after it",
	"found unexpected end of stream", "a quote is never closed, or the file was cut off",
	"did not find expected ',' or ']'", "a comma or a closing ] is missing",
	"did not find expected ',' or '}'", "a comma or a closing } is missing",
	"did not find expected node content", "a value is missing, or the file was cut off",
	"found character that cannot start any token", "a line or a value begins with a character that YAML does not allow there",
)

// yamlProblem counts the parser's lines from the start of the file, and not of the piece.
func yamlProblem(err error, firstLine int) *Problem {
	lead := leadingLine.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(cmp.Or(lead[1], "1"))
	cause := anyLine.ReplaceAllStringFunc(err.Error()[len(lead[0]):], func(mention string) string {
		number, _ := strconv.Atoi(mention[len("line "):])
		return fmt.Sprint("line ", firstLine-1+number)
	})
	return &Problem{Line: firstLine - 1 + line, Problem: "the YAML cannot be read: " + yamlCauses.Replace(cause)}
}
