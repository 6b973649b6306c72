package frameworktest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

// CheckDescriptor fails unless a descriptor keeps the framework's contract: it
// is valid, and its rules do not panic, change no pod, give the same answer
// each time, and need nothing for an update that changes nothing.
//
// It tries every release that the feature has, with sparse pods, the pods of
// this package and the samples, alone and as updates of one another. Give samples that use the feature, since
// otherwise the rules are never tested on a pod that they match.
func CheckDescriptor(tb testing.TB, d features.Descriptor, samples ...inference.PodInfo) {
	tb.Helper()
	fw, err := framework.New(d)
	if err != nil {
		tb.Errorf("the descriptor is invalid: %v", err)
		return
	}
	if slices.ContainsFunc(samples, func(pod inference.PodInfo) bool { return !pod.IsValid() }) {
		tb.Fatalf("frameworktest: a sample is nil or has no spec")
	}
	pods := append(stockPods(tb), samples...)
	for _, v := range append(release.Known(), d.Since, d.MaxVersion) {
		if !d.AppliesTo(v) {
			continue
		}
		if err := checkRules(fw, v, pods); err != nil {
			tb.Errorf("feature %s in %s: %v", d.Name, v, err)
			return
		}
	}
}

func checkRules(fw *framework.Framework, v release.Version, pods []inference.PodInfo) error {
	for i, original := range pods {
		pod := clone(original)
		if _, err := repeatable(func() (framework.Requirements, error) { return fw.ExplainPod(pod, v) }); err != nil {
			return err
		}
		if !reflect.DeepEqual(pod, original) {
			return errors.New("the scheduling rule changed the pod it was given")
		}
		for j, originalAfter := range pods {
			after := clone(originalAfter)
			required, err := repeatable(func() (framework.Requirements, error) { return fw.ExplainUpdate(pod, after, v) })
			switch {
			case err != nil:
				return err
			case !reflect.DeepEqual(pod, original) || !reflect.DeepEqual(after, originalAfter):
				return errors.New("the update rule changed a pod it was given")
			case i == j && len(required) > 0:
				return fmt.Errorf("an update that changes nothing needs %v", required)
			}
		}
	}
	return nil
}

func repeatable(explain func() (framework.Requirements, error)) (framework.Requirements, error) {
	// Enough runs that an order taken from a small map shows.
	const reruns = 8
	first, err := explain()
	for i := 0; i < reruns && err == nil; i++ {
		var again framework.Requirements
		if again, err = explain(); err == nil && !reflect.DeepEqual(first, again) {
			err = fmt.Errorf("a rule is not deterministic: it gave %v, then %v", first, again)
		}
	}
	return first, err
}

func clone(pod inference.PodInfo) inference.PodInfo {
	pod.Meta, pod.Spec, pod.Status = pod.Meta.DeepCopy(), pod.Spec.DeepCopy(), pod.Status.DeepCopy()
	return pod
}

func stockPods(tb testing.TB) []inference.PodInfo {
	tb.Helper()
	pods := []inference.PodInfo{
		{Spec: &corev1.PodSpec{}},
		PlainPod(tb),
		fromJSON(tb, podJSON(`"containers":[{}],"initContainers":[{}],"ephemeralContainers":[{}],"volumes":[{"name":"cache"}],"resources":{}`,
			`"containerStatuses":[{}]`)),
	}
	for _, feature := range slices.Sorted(maps.Keys(podsNeeding)) {
		pods = append(pods, PodNeeding(tb, feature))
	}
	for _, feature := range slices.Sorted(maps.Keys(updatesNeeding)) {
		oldPod, newPod := UpdateNeeding(tb, feature)
		pods = append(pods, oldPod, newPod)
	}
	return pods
}
