package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nodefit/nodefit/internal/text"
)

// Ignore is one value of --ignore: a reason or a check, a pattern of objects, or both with a colon between.
type Ignore struct{ name, objects string }

// ParseIgnore refuses a name that no finding can have, since a slip would silence nothing. checks has the names of the checks and rules.
func ParseIgnore(value string, checks []string) (Ignore, error) {
	name, objects, hasBoth := strings.Cut(value, ":")
	if strings.Contains(name, "/") {
		name, objects, hasBoth = "", value, false
	}
	known := slices.Clone(checks)
	for reason := range Reasons() {
		known = append(known, string(reason))
	}
	switch {
	case Reason(name) == UnusableInput:
		return Ignore{}, fmt.Errorf("%s cannot be ignored; leave the file out with --exclude", name)
	case (name != "" || objects == "") && !slices.Contains(known, name):
		return Ignore{}, fmt.Errorf("%s is not a reason or a check; %s", text.Quote(name),
			text.Suggest(name, slices.Values(known), "use one like DeprecatedLabel, or an object like Pod/default/web"))
	case hasBoth && objects == "" || !doublestar.ValidatePattern(objects):
		return Ignore{}, fmt.Errorf("%s is not a pattern of objects, like Pod/default/web-*", text.Quote(objects))
	}
	return Ignore{name, strings.ToLower(objects)}, nil
}

func (i Ignore) matches(f *Finding) bool {
	matchesObject := func(name string) bool { return doublestar.MatchUnvalidated(i.objects+"/**", strings.ToLower(name)) }
	return (i.name == "" || i.name == string(f.Reason) || i.name == f.Check) &&
		(i.objects == "" || matchesObject(f.Object) || f.Group != "" && matchesObject(f.Group))
}

// Ignore removes the findings that match, and counts them.
func (r *Report) Ignore(ignores []Ignore) {
	before := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f *Finding) bool {
		return f.Reason != UnusableInput && slices.ContainsFunc(ignores, func(i Ignore) bool { return i.matches(f) })
	})
	r.Ignored += before - len(r.Findings)
}
