package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

func (s *session) explainCommand() *cobra.Command {
	var cluster clusterFlags
	command := &cobra.Command{
		Use:   "explain OBJECT [FILE|DIR|-]...",
		Short: "Show how one pod or workload fares on every node",
		Long: `Explain prints a table of nodes against checks, with like nodes folded into one
row, and then the nearest misses with what to change.

OBJECT is Kind/namespace/name, as check prints it. The kind and the namespace may
be left out if that is not ambiguous. The exit code is that of check for this object.`,
		Example: `  nodefit explain Deployment/shop/search --sample
  nodefit explain pod/web-2 cluster.json
  nodefit explain deploy/api --live`,
	}
	cluster.register(command.Flags())
	return s.run(command, func(args []string) error {
		if len(args) == 0 {
			return errors.New("name the pod or the workload to explain, like Pod/default/web")
		}
		w, err := s.load(&cluster, args[1:], release.Version{})
		if err != nil {
			return err
		}
		subjects, err := w.find(args[0])
		if err = cmp.Or(err, w.needNodes("explain")); err != nil {
			return err
		}
		var result explanations
		for _, subject := range subjects {
			explained, err := w.today().explain(subject)
			if err != nil {
				s.reader.Reject(subject.Object, err)
				return errFaults
			}
			result.Explanations = append(result.Explanations, explained)
		}
		s.report.Result = result
		s.report.Assume(assumedDefaults)
		return nil
	})
}

// shortKinds are kubectl's short names.
var shortKinds = map[string]string{
	"po": "pod", "deploy": "deployment", "ds": "daemonset", "sts": "statefulset", "rs": "replicaset", "rc": "replicationcontroller", "cj": "cronjob",
}

// isNamed compares an object with a name, a kind and a name, or a kind, a namespace and a name.
func isNamed(o *input.Object, parts []string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(parts[0]), ".")
	isKind := strings.EqualFold(o.Kind, cmp.Or(shortKinds[kind], kind)) || strings.EqualFold(o.Kind+"s", kind)
	inNamespace := func(namespace string) bool { return cmp.Or(o.Namespace, "default") == namespace }
	return o.Name == parts[len(parts)-1] && (len(parts) == 1 || len(parts) == 2 && (isKind || inNamespace(parts[0])) || len(parts) == 3 && isKind && inNamespace(parts[1]))
}

// find returns the templates of the one object that has a name.
func (w *world) find(name string) (found []Subject, err error) {
	parts := strings.Split(name, "/")
	var names, matches []string
	for _, pod := range w.pods {
		if names = append(names, pod.Name); isNamed(pod.Object, parts) {
			found = append(found, w.podSubject(pod.Object))
		}
	}
	for _, s := range slices.Concat(w.workloads, w.covered) {
		if names = append(names, s.Object.Name); isNamed(s.Object, parts) {
			found = append(found, s)
		}
	}
	for _, s := range found {
		matches = append(matches, s.Object.String())
	}
	switch slices.Sort(matches); len(slices.Compact(matches)) {
	case 0:
		return nil, fmt.Errorf("the input has no pod or workload %s that has not finished%s", text.Quote(name), text.DidYouMean(parts[len(parts)-1], slices.Values(names)))
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%s is ambiguous; write one of %s", text.Quote(name), report.Some(slices.DeleteFunc(matches, func(m string) bool { return m == "" }), 5))
}

type explanations struct {
	Explanations []explanation `json:"explanations"`
}

// explanation is how one pod or template fares on every node.
type explanation struct {
	Object string `json:"object"`
	Path   string `json:"path"`
	// BoundTo is the node of a bound pod. That node is judged by its kubelet's rules, and the others as for a new pod.
	BoundTo string `json:"boundTo,omitempty"`
	// Checks has those that do not say Yes on every node.
	Checks        []string          `json:"checks"`
	Rows          []row             `json:"rows"`
	NearestMisses []fit.NodeVerdict `json:"nearestMisses"`
	// NoPod has the nodes for which a DaemonSet makes no pod.
	NoPod    []string `json:"noPod,omitempty"`
	showsAll bool
}

// row is the nodes on which every check has the same answer.
type row struct {
	Nodes  []string              `json:"nodes"`
	Answer fit.Answer            `json:"answer"`
	Checks map[string]fit.Answer `json:"checks"`
}

func (j *judge) explain(s Subject) (explanation, error) {
	e := explanation{Object: s.Object.String(), Path: s.SpecPath, Checks: []string{}, Rows: []row{}, NearestMisses: []fit.NodeVerdict{}, showsAll: j.output.all}
	findings, err := j.subject(s)
	if err != nil {
		return e, err
	}
	for _, f := range findings {
		f.InResult = f.Check != "" && f.Reason != report.NodeOvercommitted || f.Reason == report.Fits
		j.report.Add(f)
	}
	j.report.Add(s.LabelFindings()...)
	verdicts, misses, err := j.verdicts(s, &e)
	if err != nil {
		return e, err
	}

	answers := func(v fit.NodeVerdict) map[string]fit.Answer {
		byCheck := map[string]fit.Answer{}
		for _, why := range slices.Backward(v.Reasons) { // A No comes first, and outranks an Unknown.
			byCheck[why.Check] = why.Answer
		}
		return byCheck
	}
	for _, alike := range groupBy(verdicts, func(v fit.NodeVerdict) string { return fmt.Sprint(answers(v), v.Node == e.BoundTo) }) {
		e.Rows = append(e.Rows, row{nodeNames(alike), alike[0].Answer, answers(alike[0])})
	}
	// "Yes" sorts after "Unknown", and that after "No".
	slices.SortStableFunc(e.Rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(b.Answer, a.Answer), cmp.Compare(len(a.Checks), len(b.Checks)))
	})
	for _, check := range fit.Checks() {
		if slices.ContainsFunc(e.Rows, func(r row) bool { return r.Checks[check.Name] != "" }) {
			e.Checks = append(e.Checks, check.Name)
		}
	}
	for _, alike := range groupBy(misses, func(v fit.NodeVerdict) string { return fmt.Sprint(answers(v)) }) {
		if miss := alike[0]; len(e.NearestMisses) < 3 || e.showsAll {
			for i := range miss.Reasons {
				miss.Reasons[i].Path = s.pathOf(miss.Reasons[i].Path)
			}
			e.NearestMisses = append(e.NearestMisses, miss)
		}
	}
	return e, nil
}

// verdicts returns those of all nodes by name, and those that are not Yes with the nearest first.
func (j *judge) verdicts(s Subject, e *explanation) (all, misses []fit.NodeVerdict, err error) {
	isMiss := func(v fit.NodeVerdict) bool { return v.Answer != fit.Yes }
	if s.Object.Is("DaemonSet") {
		all, err = j.daemonVerdicts(s)
		selected := nodeNames(all)
		e.NoPod = slices.DeleteFunc(j.cluster.Nodes(), func(name string) bool { _, found := slices.BinarySearch(selected, name); return found })
		return all, slices.DeleteFunc(slices.Clone(all), func(v fit.NodeVerdict) bool { return !isMiss(v) }), err
	}
	pod := s.Pod
	if s.Object.Is("Pod") && pod.Spec.NodeName != "" {
		own := fit.NodeVerdict{Node: pod.Spec.NodeName}
		if own.Verdict, err = j.cluster.CheckBound(pod); err != nil {
			return nil, nil, err
		}
		if all = append(all, own); isMiss(own) {
			misses = append(misses, own)
		}
		e.BoundTo, pod.Spec = own.Node, pod.Spec.DeepCopy()
		pod.Spec.NodeName = ""
	}
	survey, err := j.cluster.Survey(pod)
	for _, name := range j.cluster.Nodes() {
		if name != e.BoundTo {
			all = append(all, fit.NodeVerdict{Node: name, Verdict: survey.Verdict(name)})
		}
	}
	return all, append(misses, slices.DeleteFunc(survey.NearestMisses(len(all)), func(v fit.NodeVerdict) bool { return v.Node == e.BoundTo })...), err
}
