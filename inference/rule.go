package inference

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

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
// They are called only for valid subjects. A rule is code, so it can be copied
// and shared, but neither compared nor marshalled.
type Rule[S Subject] struct {
	finder finder[S]
	// caveats is nil for most rules. As a pointer it keeps a Rule small enough for
	// the compiler to hold in registers, which shows when there are many rules.
	caveats *caveats
}

// caveats says what keeps a rule from seeing the field that it names.
type caveats struct {
	needsJSON bool
	err       error
}

type finder[S Subject] interface {
	// find returns false for an invalid subject.
	find(subject S, target release.Version, found *paths) bool
}

type findFunc[S Subject] func(subject S, target release.Version, found *paths) bool

func (f findFunc[S]) find(subject S, target release.Version, found *paths) bool {
	return f(subject, target, found)
}

// PodRule is a rule about a pod.
type PodRule = Rule[PodInfo]

// UpdateRule is a rule about an update.
type UpdateRule = Rule[Update]

// paths collects the fields that a rule finds. It is nil when only yes or no
// is wanted: the rule then builds no path, and stops at the first find.
type paths []string

// add always returns true, so that a rule can return its result.
func (p *paths) add(path string) bool {
	if p != nil {
		*p = append(*p, path)
	}
	return true
}

// item returns the path of a field below an item of a list, or of the item itself if below is empty.
func item(list string, i int, below string) string {
	path := field.NewPath(list).Index(i)
	if below != "" {
		path = path.Child(below)
	}
	return path.String()
}

// IsZero reports whether r is no rule at all.
func (r Rule[S]) IsZero() bool { return r.finder == nil }

// Matches reports whether the subject uses what the rule looks for, as release
// target sees it.
func (r Rule[S]) Matches(subject S, target release.Version) bool {
	return r.finder != nil && r.finder.find(subject, target, nil)
}

// Paths returns, once each, the fields that make the rule match, such as
// spec.containers[1].restartPolicyRules[0].action, or nil if it does not.
func (r Rule[S]) Paths(subject S, target release.Version) []string {
	var found paths
	if r.finder == nil || !r.finder.find(subject, target, &found) {
		return nil
	}
	// Several parts of a rule may find the same field.
	seen := make(map[string]bool, len(found))
	return slices.DeleteFunc(found, func(path string) (repeated bool) {
		repeated, seen[path] = seen[path], true
		return repeated
	})
}

// NeedsJSON reports whether the rule reads a field that this build's
// k8s.io/api lacks, and so sees it only in a pod from [FromJSON].
func (r Rule[S]) NeedsJSON() bool { return r.caveats != nil && r.caveats.needsJSON }

// Err says why the rule, or a part of it, can never match: it names a path that
// no release can have. It is nil for a sound rule.
func (r Rule[S]) Err() error {
	if r.caveats == nil {
		return nil
	}
	return r.caveats.err
}

// Within limits the rule to the target releases from first to last,
// inclusive. A zero bound is no bound.
func (r Rule[S]) Within(first, last release.Version) Rule[S] {
	if inner := r.finder; inner != nil {
		r.finder = findFunc[S](func(subject S, target release.Version, found *paths) bool {
			return target.Within(first, last) && inner.find(subject, target, found)
		})
	}
	return r
}

// When matches a pod for which uses returns true, and reports the given path.
func When(path string, uses func(PodInfo) bool) PodRule {
	if uses == nil {
		return PodRule{}
	}
	return PodRule{finder: &podTest{path, uses}}
}

type podTest struct {
	path string
	uses func(PodInfo) bool
}

func (t *podTest) find(pod PodInfo, _ release.Version, found *paths) bool {
	if found == nil { // The usual question then keeps nothing alive across the call.
		return pod.Spec != nil && t.uses(pod)
	}
	return pod.Spec != nil && t.uses(pod) && found.add(t.path)
}

// WhenUpdate is [When] for an update.
func WhenUpdate(path string, uses func(Update) bool) UpdateRule {
	if uses == nil {
		return UpdateRule{}
	}
	return UpdateRule{finder: findFunc[Update](func(update Update, _ release.Version, found *paths) bool {
		return update.IsValid() && uses(update) && found.add(path)
	})}
}

// Func is the general rule: find is told the target release, and returns the
// paths of the fields that match, or none.
func Func[S Subject](find func(subject S, target release.Version) []string) Rule[S] {
	if find == nil {
		return Rule[S]{}
	}
	return Rule[S]{finder: findFunc[S](func(subject S, target release.Version, found *paths) bool {
		if !subject.IsValid() {
			return false
		}
		fields := find(subject, target)
		for _, path := range fields {
			found.add(path)
		}
		return len(fields) > 0
	})}
}

// AnyOf matches if one of the rules does, and reports the paths of all that do.
func AnyOf[S Subject](rules ...Rule[S]) Rule[S] {
	rules = slices.DeleteFunc(slices.Clone(rules), Rule[S].IsZero)
	switch len(rules) {
	case 0:
		return Rule[S]{}
	case 1:
		return rules[0]
	}
	var errs []error
	for _, rule := range rules {
		errs = append(errs, rule.Err())
	}
	return Rule[S]{
		caveats: &caveats{slices.ContainsFunc(rules, Rule[S].NeedsJSON), errors.Join(errs...)},
		finder: findFunc[S](func(subject S, target release.Version, found *paths) (matched bool) {
			for _, rule := range rules {
				if rule.finder.find(subject, target, found) {
					if matched = true; found == nil {
						break
					}
				}
			}
			return matched
		}),
	}
}

// AllOf matches if there are rules and every one does, and reports all their paths.
func AllOf[S Subject](rules ...Rule[S]) Rule[S] {
	if len(rules) == 0 || slices.ContainsFunc(rules, Rule[S].IsZero) {
		return Rule[S]{}
	}
	rules = slices.Clone(rules)
	all := AnyOf(rules...)
	collect := all.finder
	all.finder = findFunc[S](func(subject S, target release.Version, found *paths) bool {
		for _, rule := range rules {
			if !rule.finder.find(subject, target, nil) {
				return false
			}
		}
		return found == nil || collect.find(subject, target, found)
	})
	return all
}
