package framework

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// featureRule is a rule that requires a feature.
type featureRule[S inference.Subject] struct {
	rule    inference.Rule[S]
	feature string
	alone   matching.Set // the set of only this feature, which is the usual result
}

// era is the rules of a range of releases in which they do not change, sorted by feature.
type era struct {
	first      release.Version
	scheduling []featureRule[inference.PodInfo]
	updates    []featureRule[inference.Update]
}

// erasOf starts a new era at each release in which a feature appears or disappears, so that inference need not
// ask each feature whether it applies. The newest era comes first.
func erasOf(descriptors []features.Descriptor) []era {
	starts := []release.Version{newlyNeededSince}
	for i := range descriptors {
		starts = append(starts, firstRelease(&descriptors[i]))
		if last := descriptors[i].MaxVersion; last.IsValid() {
			// Parsing fails only beyond the last minor version that there can be.
			next, _ := release.Parse(fmt.Sprintf("%d.%d", last.Major(), last.Minor()+1))
			starts = append(starts, next)
		}
	}
	slices.SortFunc(starts, func(a, b release.Version) int { return b.Compare(a) })

	var eras []era
	for _, first := range slices.Compact(starts) {
		e := era{first: first}
		for _, d := range descriptors {
			if d.AppliesTo(first) {
				e.scheduling = appendRule(e.scheduling, d.Name, d.Scheduling)
				if first.AtLeast(newlyNeededSince) && !d.Scheduling.IsZero() {
					d.Update = inference.AnyOf(d.Update, newlyNeeded(d.Scheduling))
				}
				e.updates = appendRule(e.updates, d.Name, d.Update)
			}
		}
		eras = append(eras, e)
	}
	return eras
}

func appendRule[S inference.Subject](rules []featureRule[S], feature string, rule inference.Rule[S]) []featureRule[S] {
	if rule.IsZero() {
		return rules
	}
	return append(rules, featureRule[S]{rule, feature, matching.NewSet(feature)})
}

var noRules era

func (r *registry) eraOf(v release.Version) *era {
	for i := range r.eras {
		if v.AtLeast(r.eras[i].first) {
			return &r.eras[i]
		}
	}
	return &noRules
}

func firstRelease(d *features.Descriptor) release.Version {
	if d.Since.AtLeast(releases.FirstWithDeclaredFeatures) {
		return d.Since
	}
	return releases.FirstWithDeclaredFeatures
}

// From this release on, an update also requires any feature that the new pod needs in order to run and the old pod did not.
var newlyNeededSince = releases.V138

func newlyNeeded(scheduling inference.PodRule) inference.UpdateRule {
	return inference.Func(func(u inference.Update, target release.Version) []string {
		if !scheduling.Matches(u.New, target) || scheduling.Matches(u.Old, target) {
			return nil
		}
		return scheduling.Paths(u.New, target)
	})
}
