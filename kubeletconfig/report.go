package kubeletconfig

import (
	"cmp"
	"fmt"
	"slices"
)

// report collects findings while they are being written.
type report struct {
	rule   string // the rule that the next findings belong to
	drafts []*draft
}

// draft is a finding that may still lack its remedy and its source.
type draft struct {
	findingFields
	// reads are the settings, besides the one at Path, that the finding depends on.
	reads []string
	// hasSubject is true if Problem is a whole sentence. Otherwise it is written like
	// "is -1", and gets its Path for a subject, so that it makes sense alone in a log.
	hasSubject bool
}

// findingFields is a Finding without its methods, so that a draft is not an error.
type findingFields Finding

func (r *report) under(rule string) *report {
	r.rule = rule
	return r
}

func (r *report) fail(path string, reason Reason, format string, args ...any) *draft {
	d := &draft{findingFields: findingFields{Severity: SeverityError, Path: path, Reason: reason, Rule: r.rule, Problem: fmt.Sprintf(format, args...)}}
	r.drafts = append(r.drafts, d)
	return d
}

func (r *report) warn(path string, reason Reason, format string, args ...any) *draft {
	d := r.fail(path, reason, format, args...)
	d.Severity = SeverityWarning
	return d
}

func (d *draft) remedy(format string, args ...any) *draft {
	d.Remedy = fmt.Sprintf(format, args...)
	return d
}

// from names the source, where it is not the strongest layer that sets the path.
func (d *draft) from(source Source) *draft {
	d.Source = source
	return d
}

// given names the other settings that the finding depends on, so that it is
// only a warning when a partial configuration leaves one of them open.
func (d *draft) given(paths ...string) *draft {
	d.reads = append(d.reads, paths...)
	return d
}

func (d *draft) finished() Finding {
	finding := Finding(d.findingFields)
	if d.Path != "" && !d.hasSubject {
		finding.Problem = d.Path + " " + d.Problem
	}
	finding.Message = finding.Problem + "; " + finding.Remedy
	return finding
}

// findings finishes the drafts, and puts them in order.
func (r *report) findings(of *resolved) (all Findings) {
	partial := of.isPartial()
	for _, shared := range r.drafts {
		d := *shared
		if d.Source == (Source{}) && d.Path != "" {
			d.Source = of.sourceOf(d.Path)
		}
		if partial && d.Severity == SeverityError {
			of.softenIfOpen(&d)
		}
		all = append(all, d.finished())
	}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	// The main file's faults are met again in the merged tree.
	return slices.CompactFunc(all, func(a, b Finding) bool { return a.Path == b.Path && a.Message == b.Message })
}
