package cli

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/release"
)

// judge turns the library's answers into findings, for a cluster as it is or as it would be.
type judge struct {
	*world
	cluster *fit.Cluster
	nodes   map[string]*node
	// lost has, for each node whose kubelet is replaced, the features that it would no longer declare.
	lost map[string][]framework.MissingFeature
	// surveys has the outcome for each shape of Pending pod, since the pods of one workload are alike.
	surveys sync.Map
}

func (w *world) today() *judge { return &judge{world: w, cluster: w.cluster, nodes: w.nodes} }

// all judges the nodes' versions, the workloads and some pods.
func (j *judge) all(pods []podRef) []report.Finding {
	return append(j.skew(), j.each(j.workloads, pods)...)
}

func (j *judge) each(workloads []Subject, pods []podRef) (findings []report.Finding) {
	type judged struct {
		object   *input.Object
		findings []report.Finding
		err      error
	}
	jobs := func(yield func(Subject) bool) {
		for _, s := range workloads {
			if !yield(s) {
				return
			}
		}
		for _, pod := range pods {
			if !yield(Subject{Object: j.shelf.Get(pod.Object)}) {
				return
			}
		}
	}
	count, aboutNodes := j.progress.Counter("Judged"), map[[2]string]bool{}
	for result := range input.InOrder(jobs, func(s Subject) judged {
		if !s.Pod.IsValid() {
			s = j.podSubject(s.Object)
		}
		found, err := j.subject(s)
		return judged{s.Object, found, err}
	}) {
		if count(); result.err != nil {
			j.reader.Reject(result.object, result.err)
		}
		for _, f := range result.findings {
			// Each pod of a node finds the same problem with that node.
			if key := [2]string{f.Object, f.Problem}; f.Reason == report.NodeOvercommitted || f.Reason == report.NodeNotFound {
				if aboutNodes[key] {
					continue
				}
				aboutNodes[key] = true
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// podSubject decodes a pod again. That cannot fail, since it was decoded when it was added to the world.
func (w *world) podSubject(o *input.Object) Subject {
	subjects, _ := SubjectsOf(w.shelf.Get(o))
	return subjects[0]
}

func (j *judge) subject(s Subject) ([]report.Finding, error) {
	switch {
	case s.Object.Is("Pod") && s.Pod.Meta.DeletionTimestamp != nil:
		return nil, nil
	case len(j.nodes) == 0:
		return j.needs(s)
	case s.Object.Is("DaemonSet"):
		return j.daemonSet(s)
	case s.Object.Is("Pod") && s.Pod.Spec.NodeName != "":
		return j.bound(s)
	}
	return j.unbound(s)
}

// needs is all that can be said without a node.
func (j *judge) needs(s Subject) (findings []report.Finding, err error) {
	if s.Pod.Status == nil {
		_, admission, err := j.cluster.PodFrom(s.Pod)
		if err != nil {
			return nil, err
		}
		findings = s.invalid(admission)
	}
	required, err := j.framework.ExplainPod(s.Pod, j.release)
	for _, requirement := range required {
		f := s.About(requirement, report.Info, report.NeedsFeature)
		f.Problem = "it needs a node that declares this feature"
		findings = append(findings, f)
	}
	return findings, err
}

// invalid returns an error for each reason for which the API server would not create the pod.
func (s Subject) invalid(verdict fit.Verdict) (findings []report.Finding) {
	for _, why := range verdict.Reasons {
		if why.By == fit.APIServer && why.Answer == fit.No {
			findings = append(findings, s.because(why, report.Error, report.InvalidPod))
		}
	}
	return findings
}

func (n *node) finding(severity report.Severity, reason report.Reason, path string) report.Finding {
	return report.Finding{Severity: severity, Reason: reason, Object: n.object.String(), Group: string(reason), File: n.object.File, Line: n.object.LineOf(path), Path: path}
}

func (j *judge) skew() (findings []report.Finding) {
	for _, name := range slices.Sorted(maps.Keys(j.nodes)) {
		var skew *release.SkewError
		if n := j.nodes[name]; errors.As(release.CheckSkew(j.release, n.kubelet), &skew) {
			f := n.finding(report.Error, report.VersionSkew, "status.nodeInfo.kubeletVersion")
			f.Problem, f.Remedy = skew.Problem, skew.Remedy
			findings = append(findings, f)
		}
	}
	return findings
}
