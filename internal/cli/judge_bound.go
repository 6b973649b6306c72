package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// bound judges a pod as its kubelet would when the pod arrives, or when the kubelet restarts.
func (j *judge) bound(s Subject) ([]report.Finding, error) {
	n := j.nodes[s.Pod.Spec.NodeName]
	if n == nil {
		return []report.Finding{{Severity: report.Warning, Reason: report.NodeNotFound, Object: input.NameOf("Node", "", s.Pod.Spec.NodeName), Group: string(report.NodeNotFound),
			Problem: "pods are bound to it and it is not in the input, so they were not checked", Remedy: "add the Node to the input"}}, nil
	}
	verdict, err := j.cluster.CheckBound(s.Pod)
	if err != nil {
		return nil, err
	}
	findings, err := j.undeclared(s, n)
	findings = append(findings, s.invalid(verdict)...)
	isRunning := s.Pod.Status != nil && s.Pod.Status.Phase == corev1.PodRunning
	for _, why := range verdict.Reasons {
		f := s.because(why, report.Error, report.KubeletRefuses)
		f.Node, f.Problem = n.Name, "would refuse it: "+why.Problem
		switch {
		case why.Answer == fit.No && why.By == fit.APIServer:
			continue
		case why.Feature != "" && slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Feature == why.Feature }):
			continue
		case isRunning && why.RemovingPodsHelps:
			// Every pod is judged as the last to arrive, so it is not known which would be rejected.
			f = n.finding(report.Warning, report.NodeOvercommitted, "")
			f.Check, f.Remedy = why.Check, "move some of its pods first"
			f.Problem = "when its kubelet restarts, it would reject some of its running pods: " + why.Summary
		case isRunning && (why.Answer == fit.Unknown || why.Temporary):
			continue // The kubelet has admitted this very pod.
		case why.Answer == fit.Unknown:
			f.Severity, f.Reason, f.Problem, f.Remedy = report.Warning, report.Undecided, "may refuse it: "+why.Problem, why.Remedy
		}
		findings = append(findings, f)
	}
	return findings, err
}

// undeclared also covers a kubelet that is too old to reject the pod, and runs it without the feature or fails to.
func (j *judge) undeclared(s Subject, n *node) (findings []report.Finding, err error) {
	required, err := j.framework.ExplainPod(s.Pod, j.release)
	for _, requirement := range required.Unmet(n.declared) {
		f := s.About(requirement, report.Error, report.MissingFeature)
		f.Node, f.Problem, f.Remedy = n.Name, "does not declare it", LikelyRemedy(j.framework, requirement.Feature, cmp.Or(n.kubelet, j.release))
		lost := j.lost[n.Name]
		descriptor, _ := j.framework.Lookup(requirement.Feature)
		if i := slices.IndexFunc(lost, func(m framework.MissingFeature) bool { return m.Feature == requirement.Feature }); i >= 0 {
			f.Problem, f.Remedy = "would not declare it with kubelet "+n.kubelet.String(), lost[i].Remedy()
		} else if !j.declaresFeatures && n.declared.IsEmpty() && descriptor.AppliesTo(cmp.Or(n.kubelet, j.release)) {
			f.Severity, f.Reason, f.Problem = report.Warning, report.Undecided, "may lack it: this control plane does not keep the features that Nodes declare"
		}
		findings = append(findings, f)
	}
	return findings, err
}

// LikelyRemedy says how a node could come to declare a feature. It assumes the default gates, since a Node does not show its own.
func LikelyRemedy(fw *framework.Framework, feature string, kubelet release.Version) string {
	explanation, err := fw.ExplainNode(matching.NewSet(feature), features.NodeConfiguration{Version: kubelet})
	if err == nil && !explanation.IsMatch() {
		return explanation.Missing[0].Remedy()
	}
	d, _ := fw.Lookup(feature)
	return fmt.Sprintf("a default %s kubelet declares it; use one, and leave NodeDeclaredFeatures and %s on", kubelet, strings.Join(d.Gates, ", "))
}
