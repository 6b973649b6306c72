package fit

import (
	"fmt"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/matching"
)

var declaredFeaturesCheck = check{
	name: "NodeDeclaredFeatures",
	doc:  "No if the pod's spec needs a feature that the node does not declare (KEP-5328).",
	by:   Scheduler,
	prepare: func(q *inquiry) (test, error) {
		required, err := q.featuresForScheduler()
		if err != nil || len(required) == 0 {
			return test{}, err
		}
		return test{onProfile: func(p *profile, out *report) {
			for _, requirement := range required {
				if !p.Declared.Has(requirement.Feature) {
					out.no(func() Reason { return q.undeclared(requirement.Feature, requirement.Paths[0], "the pod", p) })
				}
			}
		}}, nil
	},
}

// featuresForScheduler returns what the scheduler requires of a node. It does not read the pod's status.
func (q *inquiry) featuresForScheduler() (framework.Requirements, error) {
	if !q.declaredFeatures {
		return nil, nil
	}
	specOnly := q.info
	specOnly.Status = nil
	return q.framework.ExplainPod(specOnly, q.release)
}

func (s *settings) undeclared(feature, path, who string, p *profile) Reason {
	return Reason{
		Path:    path,
		Feature: feature,
		Summary: "does not declare " + feature,
		Problem: fmt.Sprintf("%s needs the feature %s, which the node does not declare", who, feature),
		Remedy:  s.remedyFor(feature, p),
	}
}

func (s *settings) remedyFor(feature string, p *profile) string {
	if missing, lacks := s.lackOf(feature, p); lacks && p.Kubelet.IsValid() {
		return missing.Remedy()
	}
	return "check the kubelet's version and feature gates, or use a node that declares the feature"
}

// lackOf says why a kubelet with the profile's version and settings would not declare a feature.
func (s *settings) lackOf(feature string, p *profile) (framework.MissingFeature, bool) {
	// This cannot fail: the version is valid, and the gates are from package release.
	explanation, _ := s.framework.ExplainNode(matching.NewSet(feature), p.discovery)
	if len(explanation.Missing) == 0 {
		return framework.MissingFeature{}, false
	}
	return explanation.Missing[0], true
}
