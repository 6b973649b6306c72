package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
)

// inquiry is one pod, with the checks prepared for it, at one moment. Once it
// is prepared it is only read, so a survey can be shared between goroutines.
type inquiry struct {
	// state lacks the pod itself.
	*state
	info inference.PodInfo // a view of pod, with its late fields
	pod  *corev1.Pod       // a private copy
	// self is the record that the pod would have on a node.
	self *pod
	// asked is Scheduler for every check, and Kubelet for the kubelet's alone.
	asked Component
	// resizing is true if the kubelet is asked to admit a running pod again, in a new size.
	resizing bool
	// admission has the API server's reasons against a pod that was made from a template.
	admission []Reason
	tests     []preparedTest
}

type preparedTest struct {
	test
	name string
	by   Component
}

// inquire makes a template into a pod, and prepares the checks for it.
func (s *state) inquire(info inference.PodInfo, asked Component) (*inquiry, error) {
	if !info.IsValid() {
		return nil, errNoPod
	}
	q := &inquiry{asked: asked}
	if info.Status == nil {
		q.pod, q.admission = s.create(info)
		if q.pod.Spec.NodeName != "" {
			q.asked = Kubelet // The scheduler never sees a pod that is created on a node.
		}
	} else {
		q.pod = copyPod(info)
	}
	if asked == Kubelet {
		q.pod = allocatedPod(q.pod) // A kubelet admits a pod in the size that it has granted.
	}
	q.info = viewOf(q.pod, info)
	return q.in(s)
}

func copyPod(info inference.PodInfo) *corev1.Pod {
	copied := &corev1.Pod{}
	info.Spec.DeepCopyInto(&copied.Spec)
	if info.Meta != nil {
		info.Meta.DeepCopyInto(&copied.ObjectMeta)
	}
	if info.Status != nil {
		info.Status.DeepCopyInto(&copied.Status)
	}
	copied.Namespace = keyOf(copied).Namespace
	return copied
}

// viewOf is [inference.FromPod] for a copy, which keeps the late fields of the original.
func viewOf(copied *corev1.Pod, original inference.PodInfo) inference.PodInfo {
	original.Meta, original.Spec, original.Status = &copied.ObjectMeta, &copied.Spec, &copied.Status
	return original
}

// in returns the same question, prepared for a state.
func (q inquiry) in(s *state) (_ *inquiry, err error) {
	q.state, q.tests = s.without(keyOf(q.pod)), nil
	if q.self, err = newPod(q.pod, q.incomingRequests()); err != nil {
		return nil, err
	}
	for _, c := range q.checks {
		if q.asked == Kubelet && c.by != Kubelet && !c.kubeletRepeats {
			continue
		}
		prepared, err := c.prepare(&q)
		if err != nil {
			return nil, err
		}
		if prepared.onProfile != nil || prepared.onNode != nil || prepared.everywhere != nil {
			q.tests = append(q.tests, preparedTest{prepared, c.name, q.refuser(c)})
		}
	}
	return &q, nil
}

func (q *inquiry) refuser(c check) Component {
	if q.asked == Kubelet {
		return Kubelet
	}
	return c.by
}

// incomingRequests totals the pod that asks for room. Unlike a pod that has
// room, it is not charged for the amounts of a resize in its status.
func (q *inquiry) incomingRequests() corev1.ResourceList {
	if q.pod.Spec.NodeName != "" && (q.asked == Kubelet || q.boundPodsCountDevices) {
		if devices, _ := q.devicesOf(q.info); !devices.IsEmpty() { // Amounts that cannot be read count as none.
			return q.totalsWithDevices(&q.pod.Spec, devices).Requests
		}
	}
	return q.accounting.SpecRequests(&q.pod.Spec)
}

func (q *inquiry) verdict(nodeName string) Verdict {
	n := q.nodeNamed(nodeName)
	if n == nil {
		out := wordedReport(nodeNameCheck.name, q.asked)
		out.unknown(func() Reason {
			return Reason{Summary: "the node was not given", Problem: "node " + text.Quote(nodeName) + " was not given", Remedy: "add the Node to the input, or correct its name"}
		})
		return verdictOf(append(slices.Clone(q.admission), out.reasons...))
	}
	reasons := q.reasonsOn(n)
	// The pod must fit whether or not the pods that are nominated to the node arrive.
	if crowded := q.withNominated(n); crowded != nil {
		alone := reasons
		reasons = crowded.reasonsOn(crowded.nodeNamed(nodeName))
		for _, reason := range alone {
			if !slices.ContainsFunc(reasons, func(r Reason) bool { return r.Check == reason.Check && r.Summary == reason.Summary }) {
				reasons = append(reasons, reason)
			}
		}
	}
	return verdictOf(reasons)
}

func (q *inquiry) reasonsOn(n *node) []Reason {
	out := report{answer: Yes, wantsWords: true, reasons: slices.Clone(q.admission)}
	for i := range q.tests {
		t := &q.tests[i]
		out.check, out.by = t.name, t.by
		if t.everywhere != nil {
			t.everywhere(&out)
		}
		if t.onProfile != nil {
			t.onProfile(n.profile, &out)
		}
		if t.onNode != nil {
			t.onNode(n, &out)
		}
	}
	return out.reasons
}

// withNominated returns the question as it stands once the pods for which the
// scheduler keeps room on a node have arrived, or nil if there are none. It
// keeps room only against pods of the same or a lower priority.
func (q *inquiry) withNominated(n *node) *inquiry {
	var crowded *state
	for p := range q.nominated.Get(n.name).Keys() {
		if p.priority < q.self.priority || q.asked == Kubelet {
			continue
		}
		if crowded == nil {
			crowded = q.clone()
		}
		arrived := *p
		arrived.antiAffinity = slices.Clone(p.antiAffinity)
		crowded.removePod(p.key())
		crowded.bindPod(&arrived, n.name)
	}
	if crowded == nil {
		return nil
	}
	again, _ := q.in(crowded) // The same pod was prepared before, without an error.
	return again
}

// sift sorts all the nodes by their answers, without building the text of any reason. It
// agrees with verdict, and runs the cheap kinds of test first.
func (q *inquiry) sift() (yes, unknown nodeSet) {
	open, doubted := q.allNodes(), q.noNodes()
	var out report
	record := func(nodes func() nodeSet) {
		switch out.answer {
		case No:
			open.removeAll(nodes())
		case Unknown:
			doubted.addAll(nodes())
		}
	}

	out.answer = verdictOf(slices.Clone(q.admission)).Answer
	for _, t := range q.tests {
		if t.everywhere != nil {
			t.everywhere(&out)
		}
	}
	record(q.allNodes)

	for _, group := range q.profiles.All() {
		out.answer = Yes
		for i := range q.tests {
			if onProfile := q.tests[i].onProfile; onProfile != nil {
				onProfile(group.profile, &out)
			}
		}
		record(func() nodeSet { return q.noNodes().addStored(group.nodes) })
	}

	for _, t := range q.tests {
		if t.refused != nil {
			open.removeAll(t.refused())
		}
	}
	settle := func(n *node, answer Answer) {
		switch answer {
		case No:
			open.remove(n.slot)
		case Unknown:
			doubted.add(n.slot)
		}
	}
	for _, t := range q.tests {
		if t.onNode == nil || t.refused != nil {
			continue
		}
		for n := range q.nodesIn(open) {
			out.answer = Yes
			t.onNode(n, &out)
			settle(n, out.answer)
		}
	}
	for name := range q.nominated.Keys() {
		if n := q.nodeNamed(name); n != nil && open.has(n.slot) {
			settle(n, q.verdict(name).Answer)
		}
	}
	return slices.Clone(open).removeAll(doubted), doubted.keepOnly(open)
}
