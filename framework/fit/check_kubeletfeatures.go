package fit

import (
	"fmt"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/matching"
)

var kubeletFeaturesCheck = check{
	name: "KubeletFeatures",
	doc:  "No if the kubelet lacks a feature that the pod needs, although the scheduler let it through, as when a rollback has left stale features on the Node.",
	by:   Kubelet,
	prepare: func(q *inquiry) (test, error) {
		required, err := q.framework.ExplainPod(q.info, q.release)
		if err != nil || len(required) == 0 {
			return test{}, err
		}
		var reportedAlready matching.Set
		if q.asked == Scheduler && !q.skipped[declaredFeaturesCheck.name] {
			scheduled, err := q.featuresForScheduler()
			if err != nil {
				return test{}, err
			}
			reportedAlready = scheduled.Features()
		}
		return test{onProfile: func(p *profile, out *report) {
			for _, requirement := range required {
				if p.Declared.Has(requirement.Feature) {
					q.judgeDeclared(requirement, p, out)
				} else if !reportedAlready.Has(requirement.Feature) {
					q.judgeUndeclared(requirement, p, out)
				}
			}
		}}, nil
	},
}

// judgeDeclared finds a stale declaration. Nothing clears the Node's list when
// a kubelet is rolled back in place, and the scheduler goes on trusting it.
func (s *settings) judgeDeclared(requirement framework.Requirement, p *profile, out *report) {
	missing, lacks := s.lackOf(requirement.Feature, p)
	if !lacks || missing.DependsOnRuntime() {
		return
	}
	if missing.Causes[0].Kind != framework.CauseKubeletTooOld && p.settings == nil {
		return // The declaration shows that the gates are on.
	}
	out.no(func() Reason {
		return Reason{
			Path:    requirement.Paths[0],
			Feature: requirement.Feature,
			Summary: "declares " + requirement.Feature + ", but its kubelet lacks it",
			Problem: fmt.Sprintf("the Node still declares %s, which the pod needs, but its %s kubelet does not have that feature", requirement.Feature, p.version),
			Remedy:  missing.Remedy() + "; or delete the Node, so that it registers again without the feature",
		}
	})
}

// judgeUndeclared follows a kubelet, which rejects a pod only for a feature that
// it knows of, and only while its own gate NodeDeclaredFeatures is on.
func (s *settings) judgeUndeclared(requirement framework.Requirement, p *profile, out *report) {
	descriptor, _ := s.framework.Lookup(requirement.Feature)
	if !descriptor.AppliesTo(p.version) {
		return
	}
	answer := No
	if p.settings != nil || p.Declared.IsEmpty() {
		// The list proves nothing, since the API server drops it while its own gate is off.
		missing, lacks := s.lackOf(requirement.Feature, p)
		switch {
		case !p.gateOn(releases.DeclaredFeaturesGate), !lacks && !s.declaredFeatures:
			return
		case !s.declaredFeatures && missing.DependsOnRuntime():
			answer = Unknown
		default:
			answer = p.unlessConfigured()
		}
	}
	out.add(answer, func() Reason { return s.undeclared(requirement.Feature, requirement.Paths[0], "the pod", p) })
}
