package inference

import (
	"slices"
	"strconv"

	"github.com/nodefit/nodefit/release"
)

// Subject is what a rule looks at: a pod, or an update of one.
type Subject interface {
	PodInfo | Update
	// IsValid reports whether there is a spec to look at.
	IsValid() bool
}

// IsValid reports whether the view has a spec.
func (p PodInfo) IsValid() bool { return p.Spec != nil }

// IsValid reports whether both pods have a spec.
func (u Update) IsValid() bool { return u.Old.Spec != nil && u.New.Spec != nil }

// Rule finds the use of one thing in a subject. Rules are immutable. The zero
// value finds nothing, and so does a rule built from a nil function.
//
// The functions that a rule is built from must not change what they are given.
// They are called only for valid subjects.
type Rule[S Subject] struct {
	find      func(subject S, target release.Version, found *paths) bool
	needsJSON bool
}

// PodRule is a rule about a pod.
type PodRule = Rule[PodInfo]

// UpdateRule is a rule about an update.
type UpdateRule = Rule[Update]

// paths collects the fields that a rule finds. It is nil when only yes or no
// is wanted: the rule then builds no path, and stops at the first find.
type paths []string

func (p *paths) add(path string) {
	if p != nil {
		*p = append(*p, path)
	}
}

func item(list string, i int, field string) string {
	path := list + "[" + strconv.Itoa(i) + "]"
	if field != "" {
		path += "." + field
	}
	return path
}

// IsZero reports whether r is no rule at all.
func (r Rule[S]) IsZero() bool { return r.find == nil }

// Matches reports whether the subject uses what the rule looks for, as release
// target sees it.
func (r Rule[S]) Matches(subject S, target release.Version) bool {
	return r.find != nil && subject.IsValid() && r.find(subject, target, nil)
}

// Paths returns the fields that make the rule match, such as
// spec.containers[1].restartPolicyRules[0].action, or nil if it does not.
func (r Rule[S]) Paths(subject S, target release.Version) []string {
	var found paths
	if r.find == nil || !subject.IsValid() || !r.find(subject, target, &found) {
		return nil
	}
	return found
}

// NeedsJSON reports whether the rule reads a field that this build's
// k8s.io/api lacks, and so sees it only in a pod from [FromJSON].
func (r Rule[S]) NeedsJSON() bool { return r.needsJSON }

// Within limits the rule to the target releases from first to last,
// inclusive. A zero bound is no bound.
func (r Rule[S]) Within(first, last release.Version) Rule[S] {
	if find := r.find; find != nil {
		r.find = func(subject S, target release.Version, found *paths) bool {
			return target.Within(first, last) && find(subject, target, found)
		}
	}
	return r
}

// When matches if uses says so, and reports the given path.
func When[S Subject](path string, uses func(S) bool) Rule[S] {
	if uses == nil {
		return Rule[S]{}
	}
	return Rule[S]{find: func(subject S, _ release.Version, found *paths) bool {
		if !uses(subject) {
			return false
		}
		found.add(path)
		return true
	}}
}

// Func is the general rule: find is told the target release, and returns the
// paths of the fields that match, or none.
func Func[S Subject](find func(subject S, target release.Version) []string) Rule[S] {
	if find == nil {
		return Rule[S]{}
	}
	return Rule[S]{find: func(subject S, target release.Version, found *paths) bool {
		fields := find(subject, target)
		for _, path := range fields {
			found.add(path)
		}
		return len(fields) > 0
	}}
}

// AnyOf matches if one of the rules does, and reports the paths of all that do.
func AnyOf[S Subject](rules ...Rule[S]) Rule[S] {
	rules = slices.DeleteFunc(slices.Clone(rules), Rule[S].IsZero)
	if len(rules) == 0 {
		return Rule[S]{}
	}
	return Rule[S]{
		needsJSON: slices.ContainsFunc(rules, Rule[S].NeedsJSON),
		find: func(subject S, target release.Version, found *paths) (matched bool) {
			for _, rule := range rules {
				if rule.find(subject, target, found) {
					if matched = true; found == nil {
						break
					}
				}
			}
			return matched
		},
	}
}

// AllOf matches if there are rules and every one does, and reports all their paths.
func AllOf[S Subject](rules ...Rule[S]) Rule[S] {
	if len(rules) == 0 || slices.ContainsFunc(rules, Rule[S].IsZero) {
		return Rule[S]{}
	}
	rules = slices.Clone(rules)
	all := AnyOf(rules...)
	collect := all.find
	all.find = func(subject S, target release.Version, found *paths) bool {
		for _, rule := range rules {
			if !rule.find(subject, target, nil) {
				return false
			}
		}
		return found == nil || collect(subject, target, found)
	}
	return all
}
