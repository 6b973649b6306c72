package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// world is a cluster that is ready for questions.
type world struct {
	*session
	release    release.Version
	framework  *framework.Framework
	accounting podutil.Accounting
	// declaresFeatures is false for a control plane that drops the Nodes' declared features.
	declaresFeatures bool
	cluster          *fit.Cluster
	nodes            map[string]*node
	// pods has those that have not finished. Their JSON is on the shelf, and is decoded when it is needed.
	pods  []podRef
	shelf *input.Shelf
	// workloads has a subject for each template, and covered those that the template of their owner stands for.
	workloads, covered []Subject
	labelFindings      []report.Finding
}

type podRef struct {
	*input.Object
	node string
}

// load reads the input, and puts it into a cluster.
func (s *session) load(flags *clusterFlags, names []string, planned release.Version) (*world, error) {
	if _, err := release.Parse(cmp.Or(flags.release, "1.0")); err != nil {
		return nil, fmt.Errorf("--release: %w", err) // A slip must not cost the time that reading takes.
	}
	found, liveVersion, err := s.read(flags, names)
	if err != nil {
		return nil, err
	}
	w := &world{session: s, framework: framework.Default(), nodes: found.nodes, shelf: found.shelf}
	if w.release, err = s.chooseRelease(flags, found, liveVersion, planned); err != nil {
		return nil, err
	}
	featureGates, err := flags.featureGates(w.release)
	if err != nil {
		return nil, err
	}
	if w.cluster, err = fit.NewCluster(fit.Options{Release: w.release, Gates: featureGates}); err != nil {
		return nil, err
	}
	w.accounting, w.declaresFeatures = podutil.NewAccounting(w.release, featureGates), w.release.AtLeast(releases.FirstWithDeclaredFeatures) && featureGates.Enabled(releases.DeclaredFeaturesGate)
	s.report.Read = map[string]int{}

	// A pod that was written by hand gets its defaults from the LimitRanges and RuntimeClasses, so those come first.
	isPod := func(o *input.Object) bool { return o.Is("Pod") }
	w.addAll(slices.DeleteFunc(slices.Clone(found.objects), isPod))
	w.addAll(slices.DeleteFunc(found.objects, func(o *input.Object) bool { return !isPod(o) }))
	if len(s.reader.Faults) > 0 {
		return nil, errFaults
	}
	w.setAsideOwned()
	if len(w.nodes) > 0 && !slices.ContainsFunc(w.pods, func(p podRef) bool { return p.node != "" }) {
		s.report.Assume("Assumed empty nodes, since the input has no bound pod.")
	}
	return w, nil
}

// decoded is what one object adds to a world.
type decoded struct {
	// shelved is the object as it is kept, which for a pod is without its JSON.
	object, shelved *input.Object
	// state is nil if the cluster does not keep the object.
	state    runtime.Object
	subjects []Subject
	findings []report.Finding
	err      error
}

func (w *world) addAll(objects []*input.Object) {
	count := w.progress.Counter("Decoded")
	jobs := func(yield func(decoded) bool) {
		for _, o := range objects {
			if !yield(decoded{object: w.shelf.Get(o), shelved: o}) {
				return
			}
		}
	}
	for d := range input.InOrder(jobs, w.decode) {
		count()
		if d.err == nil && d.state != nil {
			d.err = w.cluster.Upsert(d.state)
		}
		switch {
		case errors.Is(d.err, fit.ErrUnusedKind) && d.object.GroupVersionKind().Version != "v1":
			w.reader.PassOver(d.object.Kind + " of " + d.object.APIVersion)
			continue
		case d.err != nil && !errors.Is(d.err, fit.ErrUnusedKind):
			w.reader.Reject(d.object, d.err)
			continue
		case len(d.subjects) == 0:
		case d.subjects[0].HasFinished():
			w.reader.PassOver("finished " + d.object.Kind)
			continue
		case d.object.Is("Pod"):
			w.pods = append(w.pods, podRef{d.shelved, d.subjects[0].Pod.Spec.NodeName})
		default:
			w.workloads = append(w.workloads, d.subjects...)
		}
		w.report.Read[d.object.Kind]++
		w.labelFindings = append(w.labelFindings, d.findings...)
	}
}

func (w *world) decode(d decoded) decoded {
	o := d.object
	_, makesPods := workload.TemplatePath(o.GroupVersionKind().GroupKind())
	switch {
	case o.Is("Node"):
		d.state = w.nodes[o.Name].Node
	case makesPods || o.Templates != nil:
		if d.subjects, d.err = SubjectsOf(o); d.err != nil {
			return d
		}
		for _, s := range d.subjects {
			d.findings = append(d.findings, s.LabelFindings()...)
		}
		if o.Is("Pod") {
			d.state, d.err = w.stateOf(d.subjects[0])
		}
	default:
		content, err := o.Unstructured()
		if d.state, d.err = content, err; err == nil {
			d.findings, d.err = LabelFindings(o, content)
		}
	}
	return d
}

// stateOf returns a pod as the cluster is to keep it.
func (w *world) stateOf(s Subject) (_ runtime.Object, err error) {
	pod := s.Pod
	switch {
	case pod.Status == nil:
		if pod, _, err = w.cluster.PodFrom(pod); err != nil {
			return nil, err
		}
	case w.accounting.NeedsJSON():
		return s.Object.Unstructured()
	}
	typed := &corev1.Pod{ObjectMeta: *pod.Meta, Spec: *pod.Spec, Status: *pod.Status}
	typed.Name = cmp.Or(typed.Name, s.Object.Name+"("+s.Object.Place()+")")
	return typed, nil
}

// setAsideOwned leaves out a ReplicaSet or a Job whose owner is judged, and an old revision that has no pods.
func (w *world) setAsideOwned() {
	judged := map[string]bool{}
	for _, s := range w.workloads {
		judged[s.Object.String()] = true
	}
	covered := map[string]bool{}
	w.workloads = slices.DeleteFunc(w.workloads, func(s Subject) bool {
		if s.Owner == "" || s.Object.Templates != nil || !judged[s.Owner] && string(s.Object.JSON.At("spec", "replicas")) != "0" {
			return false
		}
		w.covered, covered[s.Object.String()] = append(w.covered, s), true
		w.reader.PassOver("owned " + s.Object.Kind)
		w.report.Read[s.Object.Kind]--
		return true
	})
	maps.DeleteFunc(w.report.Read, func(_ string, count int) bool { return count == 0 })
	w.labelFindings = slices.DeleteFunc(w.labelFindings, func(f report.Finding) bool { return covered[f.Object] })
}

func (w *world) needNodes(command string) error {
	if len(w.nodes) == 0 {
		return errors.New(command + " needs nodes, and the input has none; add the output of kubectl get nodes,pods -A -o json, or use --live")
	}
	return nil
}

// selectNodes returns the names of the nodes that a label selector matches, sorted.
func (w *world) selectNodes(selector string) (names []string, err error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	names = slices.DeleteFunc(w.cluster.Nodes(), func(name string) bool { return !parsed.Matches(labels.Set(w.nodes[name].Labels)) })
	if len(names) == 0 {
		return nil, fmt.Errorf("--selector %s matches none of the %s that were read", parsed, text.Count(len(w.nodes), "node"))
	}
	return names, nil
}
