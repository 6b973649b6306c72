package framework

import (
	"fmt"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/late"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// InferForPodScheduling returns the features that a node must declare to run
// the pod, as a component of release target sees it. The scheduler looks at
// the spec alone; leave Status nil for its answer. It allocates nothing for a
// typed pod that needs nothing.
//
// A nil pod, a zero version and a rule that panics are errors.
func (f *Framework) InferForPodScheduling(pod inference.PodInfo, target release.Version) (matching.Set, error) {
	r, err := f.snapshotFor(target)
	if err != nil {
		return matching.Set{}, err
	}
	return infer(r.eraOf(target).scheduling, pod, target)
}

// InferForPodUpdate returns the features that a pod's node must declare to
// carry out an update. From 1.38 that includes those which the new pod needs
// in order to run and the old one did not.
func (f *Framework) InferForPodUpdate(oldPod, newPod inference.PodInfo, target release.Version) (matching.Set, error) {
	r, err := f.snapshotFor(target)
	if err != nil {
		return matching.Set{}, err
	}
	return infer(r.eraOf(target).updates, inference.Update{Old: oldPod, New: newPod}, target)
}

func infer[S inference.Subject](rules []featureRule[S], subject S, target release.Version) (_ matching.Set, err error) {
	if !subject.IsValid() {
		return matching.Set{}, errNoPod
	}
	var at int
	defer func() {
		if cause := recover(); cause != nil {
			err = rules[at].panicked(cause)
		}
	}()
	if !nextMatch(rules, &at, subject, target) {
		return matching.Set{}, nil
	}
	first := &rules[at]
	var others []string
	for at++; nextMatch(rules, &at, subject, target); at++ {
		others = append(others, rules[at].feature)
	}
	if others == nil {
		return first.alone, nil
	}
	return matching.NewSet(append(others, first.feature)...), nil
}

// nextMatch moves at forward to the next rule that matches. It is the hot loop of
// inference, and is a function of its own so that it has few values to save around each call.
func nextMatch[S inference.Subject](rules []featureRule[S], at *int, subject S, target release.Version) bool {
	for i := *at; i < len(rules); i++ {
		if *at = i; rules[i].rule.Matches(subject, target) {
			return true
		}
	}
	return false
}

func (r *featureRule[S]) panicked(cause any) error {
	return fmt.Errorf("a rule of feature %s panicked: %v", r.feature, cause)
}

// ExplainPod is [Framework.InferForPodScheduling] with the fields that need
// each feature.
func (f *Framework) ExplainPod(pod inference.PodInfo, target release.Version) (Requirements, error) {
	r, err := f.snapshotFor(target)
	if err != nil {
		return nil, err
	}
	return explain(r.eraOf(target).scheduling, pod, target)
}

// ExplainUpdate is [Framework.InferForPodUpdate] with the fields of the new
// pod that need each feature.
func (f *Framework) ExplainUpdate(oldPod, newPod inference.PodInfo, target release.Version) (Requirements, error) {
	r, err := f.snapshotFor(target)
	if err != nil {
		return nil, err
	}
	return explain(r.eraOf(target).updates, inference.Update{Old: oldPod, New: newPod}, target)
}

func explain[S inference.Subject](rules []featureRule[S], subject S, target release.Version) (requirements Requirements, err error) {
	if !subject.IsValid() {
		return nil, errNoPod
	}
	var current *featureRule[S]
	defer func() {
		if cause := recover(); cause != nil {
			requirements, err = nil, current.panicked(cause)
		}
	}()
	for i := range rules {
		current = &rules[i]
		if paths := current.rule.Paths(subject, target); len(paths) > 0 {
			requirements = append(requirements, Requirement{current.feature, paths})
		}
	}
	return requirements, nil
}

// FeaturesNeedingJSON returns the features of release target whose fields this
// build's k8s.io/api lacks. They are inferred for a pod from
// [inference.FromJSON] or [inference.FromUnstructured], and never for a typed one.
func (f *Framework) FeaturesNeedingJSON(target release.Version) matching.Set {
	var names []string
	for _, d := range f.snapshot().descriptors {
		if d.AppliesTo(target) && (d.Scheduling.NeedsJSON() || d.Update.NeedsJSON()) {
			names = append(names, d.Name)
		}
	}
	return matching.NewSet(names...)
}

// CheckBuild returns an error if typed objects in this program can lack fields
// that a cluster of release target has, because the program was built with an older
// k8s.io/api. A pod that uses such a field would be placed on a node that cannot
// run it. Call it once at start-up, unless you read pods as JSON or unstructured.
func (f *Framework) CheckBuild(target release.Version) error {
	if _, err := f.snapshotFor(target); err != nil {
		return err
	}
	const otherwise = "read pods with inference.FromUnstructured"
	upgrade := fmt.Sprintf("build with k8s.io/api v0.%d or later, or %s", target.Minor(), otherwise)
	switch blind := f.FeaturesNeedingJSON(target); {
	case !blind.IsEmpty():
		return fmt.Errorf("this build's k8s.io/api lacks the pod fields that need the features %s in Kubernetes %s; %s", blind, target, upgrade)
	case !release.Latest().AtLeast(target):
		return fmt.Errorf("nodefit knows the fields of Kubernetes up to %s, and not those of %s; upgrade nodefit", release.Latest(), target)
	case !late.BuildKnows(target):
		return fmt.Errorf("this build's k8s.io/api is older than Kubernetes %s, and drops the fields that were added since; %s", target, upgrade)
	}
	return nil
}
