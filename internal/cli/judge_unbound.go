package cli

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
)

// outcome is what a finding needs of a survey, which would itself keep a verdict for every node.
type outcome struct {
	answer      fit.Answer
	fits, total int
	causes      []string
	nearest     fit.NodeVerdict
}

func outcomeOf(survey *fit.Survey) outcome {
	o := outcome{answer: survey.Answer(), fits: survey.Count(), total: survey.Total()}
	if o.answer == fit.Yes {
		return o
	}
	for _, alike := range groupBy(survey.Causes(), func(c fit.Cause) string { return c.Summary }) {
		if cause := alike[0]; cause.Answer == o.answer {
			o.causes = append(o.causes, text.Count(len(cause.Nodes), "node")+": "+cause.Summary)
		}
	}
	if mostCauses := 5; len(o.causes) > mostCauses {
		o.causes = append(o.causes[:mostCauses-1], "and other causes; see nodefit explain")
	}
	for _, miss := range survey.NearestMisses(1) {
		o.nearest = miss
	}
	return o
}

// The API server gives each pod's service account token volume a name of its own, which no check reads.
var tokenVolume = regexp.MustCompile(`kube-api-access-\w+`)

func (j *judge) survey(s Subject) (outcome, error) {
	ask := func() (outcome, error) {
		survey, err := j.cluster.Survey(s.Pod)
		return outcomeOf(survey), err
	}
	// A pod's name matters if it holds room on a node, or if a claim is named after it.
	spec := s.Object.JSON.At("spec")
	if s.Pod.Status == nil || s.Pod.Status.NominatedNodeName != "" || bytes.Contains(spec, []byte(`"ephemeral"`)) || len(s.Pod.Spec.ResourceClaims) > 0 {
		return ask()
	}
	shape := fmt.Sprintf("%q %s %s %s", s.Object.Namespace, s.Object.JSON.At("metadata", "labels"), s.Object.JSON.At("metadata", "annotations"), tokenVolume.ReplaceAll(spec, nil))
	once, _ := j.surveys.LoadOrStore(shape, sync.OnceValues(ask))
	return once.(func() (outcome, error))()
}

// unbound judges a Pending pod, or a workload's template.
func (j *judge) unbound(s Subject) ([]report.Finding, error) {
	o, err := j.survey(s)
	if err != nil || o.answer == fit.Yes && !j.output.all {
		return nil, err
	}
	if o.answer == fit.Yes {
		f := s.Finding(report.Info, report.Fits, "")
		f.Problem = fmt.Sprintf("it fits %d of %s", o.fits, text.Count(o.total, "node"))
		return []report.Finding{f}, nil
	}
	if invalid := s.invalid(o.nearest.Verdict); invalid != nil {
		return invalid, nil
	}
	f, anyNode := s.withMiss(o), anyOf(o.total)
	switch isTemporary := o.nearest.IsTemporary(); {
	case o.answer == fit.Unknown:
		f.Severity, f.Reason, f.Problem = report.Warning, report.Undecided, "the input does not show whether it fits "+anyNode
	case isTemporary && len(s.Pod.Spec.SchedulingGates) > 0:
		f = s.because(o.nearest.Reasons[0], report.Warning, report.SchedulingGated)
	case s.Object.Is("Pod"):
		f.Severity, f.Reason, f.Problem = report.Error, report.Unschedulable, "it does not fit "+anyNode
	case isTemporary:
		f.Severity, f.Reason, f.Problem = report.Warning, report.NoRoom, "a new pod would not fit "+anyNode+" today"
	default:
		f.Severity, f.Reason, f.Problem = report.Error, report.NoNodeCanRun, "its pod could not run on "+anyNode+", even when empty"
	}
	return []report.Finding{f}, nil
}

func anyOf(nodes int) string {
	if nodes == 1 {
		return "the only node"
	}
	return fmt.Sprintf("any of the %d nodes", nodes)
}

// withMiss begins a finding with the causes on all nodes, and the field and the remedy for the nearest one.
func (s Subject) withMiss(o outcome) report.Finding {
	f := s.because(mainReason(o.nearest.Verdict), "", "")
	f.Causes, f.Nearest = o.causes, o.nearest.Node+": "+f.Problem
	var others []string
	for _, why := range distinct(o.nearest.Reasons) {
		if why.Answer == o.nearest.Answer && why.Summary != mainReason(o.nearest.Verdict).Summary {
			others = append(others, why.Summary)
		}
	}
	if len(others) > 0 {
		f.Nearest += " (also: " + strings.Join(others, "; ") + ")"
	}
	return f
}

// distinct leaves out a reason that repeats another check's, as the taint of a cordoned node does.
func distinct(reasons []fit.Reason) (kept []fit.Reason) {
	for _, why := range reasons {
		if !slices.ContainsFunc(kept, func(other fit.Reason) bool { return other.Summary == why.Summary && other.Check != why.Check }) {
			kept = append(kept, why)
		}
	}
	return kept
}

// mainReason is the first that waiting would not cure, if there is one.
func mainReason(verdict fit.Verdict) fit.Reason {
	if i := slices.IndexFunc(verdict.Reasons, func(why fit.Reason) bool { return why.Answer == verdict.Answer && !why.Temporary }); i >= 0 {
		return verdict.Reasons[i]
	}
	if len(verdict.Reasons) == 0 {
		return fit.Reason{Remedy: "add a node"}
	}
	return verdict.Reasons[0]
}

func (j *judge) daemonVerdicts(s Subject) ([]fit.NodeVerdict, error) {
	content, err := s.Object.Unstructured()
	if err != nil {
		return nil, err
	}
	return j.cluster.CheckDaemonSet(content)
}

// daemonSet returns one finding for all the nodes on which the pod is stuck for the same reason.
func (j *judge) daemonSet(s Subject) (findings []report.Finding, err error) {
	verdicts, err := j.daemonVerdicts(s)
	if err != nil {
		return nil, err
	}
	if len(verdicts) == 0 {
		f := s.Finding(report.Warning, report.NoNodeSelected, "")
		f.Problem, f.Remedy = "it makes no pod for "+anyOf(len(j.nodes)), "check its node selector, its affinity and its tolerations, unless its nodes are still to come"
		return []report.Finding{f}, nil
	}
	if invalid := s.invalid(verdicts[0].Verdict); invalid != nil {
		return invalid, nil
	}
	misses := slices.DeleteFunc(slices.Clone(verdicts), func(v fit.NodeVerdict) bool { return v.Answer == fit.Yes })
	for _, alike := range groupBy(misses, func(v fit.NodeVerdict) string { return string(v.Answer) + mainReason(v.Verdict).Summary }) {
		why := mainReason(alike[0].Verdict)
		f, fate := s.because(why, report.Error, report.DaemonSetStuck), "would stay Pending"
		switch {
		case why.Answer == fit.Unknown:
			f.Severity, f.Reason, fate = report.Warning, report.Undecided, "may not run"
		case why.Temporary:
			f.Severity, f.Reason, fate = report.Warning, report.NoRoom, "would not fit today"
		case why.By == fit.Kubelet:
			fate = "would be refused by the kubelet"
		}
		f.Problem = fmt.Sprintf("its pod %s on %s: %s", fate, report.Some(nodeNames(alike), 4), why.Problem)
		findings = append(findings, f)
	}
	if len(misses) == 0 && j.output.all {
		f := s.Finding(report.Info, report.Fits, "")
		f.Problem = fmt.Sprintf("its pod fits each of the %s that it selects", text.Count(len(verdicts), "node"))
		findings = append(findings, f)
	}
	return findings, nil
}

func nodeNames(verdicts []fit.NodeVerdict) (names []string) {
	for _, verdict := range verdicts {
		names = append(names, verdict.Node)
	}
	return names
}

// groupBy keeps the order of the items, and has the groups in the order of their first items.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	positions := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := positions[key]; !seen {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], item)
	}
	return groups
}
