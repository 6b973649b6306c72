package labels

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

// walker visits the places that name node labels. Scanning and migrating are
// the same walk, so that they cannot disagree.
type walker struct {
	rewrite  bool // change the object in place
	findings []Finding
	err      error
}

func (r Reason) changes() bool { return r == ReasonReplaceable || r == ReasonRedundant }

func (w *walker) report() (report Report) {
	for _, finding := range w.findings {
		if finding.Reason.changes() {
			report.Changed = append(report.Changed, finding)
		} else {
			report.Kept = append(report.Kept, finding)
		}
	}
	return report
}

func (w *walker) found(path *field.Path, d Deprecation, reason Reason) {
	w.findings = append(w.findings, Finding{Path: path.String(), Key: d.Key, Replacement: d.Replacement}.because(d, reason))
}

// because sets the reason of a finding about a deprecated key, and words it.
func (f Finding) because(d Deprecation, reason Reason) Finding {
	f.Reason, f.Problem, f.Remedy = reason, d.Key+" is "+d.since(), d.remedy()
	switch reason {
	case ReasonRedundant:
		f.Problem, f.Remedy = fmt.Sprintf("%s, and is redundant because %q is there too", f.Problem, d.Replacement), "remove it"
	case ReasonConflict:
		f.Problem, f.Remedy = fmt.Sprintf("%s, and its value differs from that of %q", f.Problem, d.Replacement), "remove the one of the two that is wrong"
	case ReasonStillTolerated:
		f.Problem, f.Remedy = fmt.Sprintf("%s, and %q is tolerated too", f.Problem, d.Replacement), "remove it once no node has the old taint"
	case ReasonCSITopology:
		f.Remedy += ", once the storage driver reports that key"
	}
	f.Message = strings.TrimSuffix(f.Problem+"; "+f.Remedy, "; ")
	return f
}

func (w *walker) unreadable(path *field.Path, err error) {
	problem := "not scanned: " + text.Printable(err.Error())
	finding := Finding{Reason: ReasonUnreadable, Message: problem, Problem: problem}
	if path != nil {
		finding.Path = path.String()
		err = fmt.Errorf("%s: %w", path, err)
	}
	w.findings, w.err = append(w.findings, finding), cmp.Or(w.err, err)
}

func (w *walker) labelMap(selector map[string]string, path *field.Path) {
	for _, d := range deprecations {
		value, used := selector[d.Key]
		if !used {
			continue
		}
		reason := ReasonReplaceable
		switch twin, hasTwin := selector[d.Replacement]; {
		case d.Replacement == "":
			reason = ReasonNoReplacement
		case hasTwin && twin == value:
			reason = ReasonRedundant
		case hasTwin:
			reason = ReasonConflict
		}
		w.found(path.Key(d.Key), d, reason)
		if w.rewrite && reason.changes() {
			selector[d.Replacement] = value
			delete(selector, d.Key)
		}
	}
}

// keyedList describes a list whose items each name one label.
type keyedList[T any] struct {
	key func(*T) *string
	// identity is the same for two items that say the same.
	identity func(T) string
	// slot is the same for two items that should not stand side by side. If
	// it is nil, any may.
	slot func(T) string
}

// verdict is what becomes of one item. It is zero if the key is not deprecated.
type verdict struct {
	Deprecation
	reason Reason
}

// judge returns a verdict for each item, or nil if none has a deprecated key.
func (l keyedList[T]) judge(items []T) []verdict {
	var verdicts []verdict
	for i := range items {
		if d, deprecated := lookup(*l.key(&items[i])); deprecated {
			if verdicts == nil {
				verdicts = make([]verdict, len(items))
			}
			verdicts[i].Deprecation = d
		}
	}
	if verdicts == nil {
		return nil
	}
	said, taken := map[string]bool{}, map[string]bool{}
	for _, item := range items {
		said[l.identity(item)] = true
		if l.slot != nil {
			taken[l.slot(item)] = true
		}
	}
	for i, renamed := range items {
		v := &verdicts[i]
		*l.key(&renamed) = v.Replacement
		switch {
		case v.Key == "":
		case v.Replacement == "":
			v.reason = ReasonNoReplacement
		case said[l.identity(renamed)]:
			v.reason = ReasonRedundant
		case l.slot != nil && taken[l.slot(renamed)]:
			v.reason = ReasonConflict
		default:
			v.reason, said[l.identity(renamed)] = ReasonReplaceable, true
		}
	}
	return verdicts
}

// apply returns a new list with the verdicts carried out.
func (l keyedList[T]) apply(items []T, verdicts []verdict) []T {
	if verdicts == nil {
		return items
	}
	kept := make([]T, 0, len(items))
	for i, item := range items {
		if verdicts[i].reason == ReasonReplaceable {
			*l.key(&item) = verdicts[i].Replacement
		}
		if verdicts[i].reason != ReasonRedundant {
			kept = append(kept, item)
		}
	}
	return kept
}

func (l keyedList[T]) walk(w *walker, items *[]T, keyPath func(i int) *field.Path) {
	verdicts := l.judge(*items)
	for i, v := range verdicts {
		if v.reason != "" {
			w.found(keyPath(i), v.Deprecation, v.reason)
		}
	}
	if w.rewrite {
		*items = l.apply(*items, verdicts)
	}
}

func sortedSet(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
