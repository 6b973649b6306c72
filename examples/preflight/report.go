package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

const (
	severityError   = "error"
	severityWarning = "warning"
	severityInfo    = "info"
)

var severities = []string{severityError, severityWarning, severityInfo}

// finding's exported fields are the JSON output, which programs rely on.
type finding struct {
	Severity string `json:"severity"`
	Reason   string `json:"reason"`
	Object   string `json:"object"`
	Feature  string `json:"feature"`
	Path     string `json:"path"`
	Message  string `json:"message"` // filled from the parts below when it is written

	morePaths       []string
	owner           string
	node            string // if set, problem is about it
	problem, remedy string
}

func (f *finding) statement() string {
	if f.node != "" {
		return "node " + f.node + " " + f.problem
	}
	return f.problem
}

func (f *finding) message() string {
	var parts []string
	if f.Feature != "" {
		parts = append(parts, "needs "+f.Feature)
	}
	if len(f.morePaths) > 0 {
		parts[0] += ", also for " + strings.Join(f.morePaths, ", ")
	}
	parts = append(parts, f.statement(), f.remedy)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

type report struct {
	heading    []string
	findings   []*finding
	notes      []string
	counts     map[string]int
	passedOver map[string]int
}

func increment(counts *map[string]int, key string) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[key]++
}

func (r *report) add(f finding) {
	r.findings = append(r.findings, &f)
	increment(&r.counts, f.Severity)
}

func (r *report) count(severity string) int { return r.counts[severity] }

func (r *report) passOver(what string) { increment(&r.passedOver, what) }

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *report) sort() {
	slices.SortStableFunc(r.findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)), cmp.Compare(a.Object, b.Object))
	})
}

// closing returns the lines that follow the findings.
func (r *report) closing() []string {
	lines := slices.Clone(r.notes)
	var passed []string
	for _, what := range slices.Sorted(maps.Keys(r.passedOver)) {
		passed = append(passed, fmt.Sprintf("%d %s", r.passedOver[what], what))
	}
	if len(passed) > 0 {
		lines = append(lines, "Passed over: "+strings.Join(passed, ", ")+".")
	}
	return append(lines, text.Count(r.count(severityError), "error")+", "+text.Count(r.count(severityWarning), "warning")+".")
}
