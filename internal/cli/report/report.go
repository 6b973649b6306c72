// Package report collects what a command finds, and writes it as text, JSON,
// SARIF or GitHub annotations. Whatever users' text it is given stays text in each.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/cli/input"
)

// Severity says whether a finding fails the command.
type Severity string

// The severities, from the worst.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

var severities = []Severity{Error, Warning, Info}

// Finding is one problem of one object.
type Finding struct {
	Severity Severity
	Reason   Reason
	// Check is the check of package fit, or the kubelet rule, that found it.
	Check string
	// Object is a name like Pod/default/web.
	Object string
	// Group is what the object is one of, such as its workload. Text folds the equal findings of a group.
	Group string
	File  string
	Line  int

	Feature string
	Path    string
	// MorePaths has the other fields that need the feature.
	MorePaths []string
	// Node, if set, is the subject of the sentence in Problem.
	Node            string
	Problem, Remedy string
	// Causes sums up the nodes, and Nearest says what is wrong on the one that comes closest.
	Causes  []string
	Nearest string

	// Already is true if the problem was there before the change that is being judged.
	Already bool
	// InResult is true if the text of the report's Result shows the problem, so that it need not be repeated.
	InResult bool
}

// Statement is the problem as a sentence that stands alone.
func (f *Finding) Statement() string {
	if f.Node != "" {
		return "node " + f.Node + " " + f.Problem
	}
	return f.Problem
}

// fullProblem has all that is known of the problem, on one line.
func (f *Finding) fullProblem() string {
	problem := f.Statement()
	if len(f.Causes) > 0 {
		problem += " (" + strings.Join(f.Causes, ", ") + ")"
	}
	if f.Nearest != "" {
		problem += "; the nearest miss is " + f.Nearest
	}
	return problem
}

// Message is the feature, the problem and the remedy on one line.
func (f *Finding) Message() string {
	var needs string
	if f.Feature != "" {
		needs = "needs " + f.Feature
	}
	if len(f.MorePaths) > 0 {
		needs += ", also for " + strings.Join(f.MorePaths, ", ")
	}
	return joinSome("; ", needs, f.fullProblem(), f.Remedy)
}

// sentence is a message that makes sense without the other fields, as in an annotation.
func (f *Finding) sentence() string {
	if f.Already {
		return joinSome(": ", f.Object, f.Path, f.Message()) + " (already so before the change)"
	}
	return joinSome(": ", f.Object, f.Path, f.Message())
}

func joinSome(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// FromProblem makes a finding of something that is wrong with the input.
func FromProblem(severity Severity, p *input.Problem) Finding {
	return Finding{Severity: severity, Reason: cmp.Or(Reason(p.Reason), UnusableInput), Object: p.Object, File: p.File, Line: p.Line, Path: p.Path, Problem: p.Problem, Remedy: p.Remedy}
}

// Result is a command's own answer, beside its findings. It is marshalled for JSON output.
type Result interface {
	Print(*Printer)
}

// Report is all that a command has to say.
type Report struct {
	Findings []*Finding
	Result   Result
	// Release is the control plane's, if the answers depend on one.
	Release string
	// Read counts by kind the objects that were used.
	Read  map[string]int
	Input input.Summary
	// Assumed has what the answers rest on, and Notes other remarks. Each is a whole sentence.
	Assumed, Notes []string
	// Ignored counts the findings that were silenced.
	Ignored int
	// ShowsAll makes text list everything that it would otherwise cut short.
	ShowsAll bool
}

// Add adds findings.
func (r *Report) Add(findings ...Finding) {
	for _, f := range findings {
		r.Findings = append(r.Findings, &f)
	}
}

// Assume records an assumption.
func (r *Report) Assume(format string, args ...any) {
	r.Assumed = append(r.Assumed, fmt.Sprintf(format, args...))
}

// Note records a remark.
func (r *Report) Note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Count returns the number of findings of a severity.
func (r *Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Sort puts the worst findings first, and within those the new ones.
func (r *Report) Sort() {
	rank := func(f *Finding) int {
		if f.Already {
			return 2*slices.Index(severities, f.Severity) + 1
		}
		return 2 * slices.Index(severities, f.Severity)
	}
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Object, b.Object)) })
}
