package fit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
)

// Outcome is what becomes of a resize (KEP-1287).
type Outcome string

// The outcomes, from the worst to the best.
const (
	// Refused means that the API server returns an error, and the pod stays as it is.
	Refused Outcome = "Refused"
	// Infeasible means that the new spec is stored, and the kubelet will never carry it out.
	Infeasible Outcome = "Infeasible"
	// Deferred means that the kubelet cannot carry it out now, and keeps trying.
	Deferred Outcome = "Deferred"
	// Accepted means that the kubelet sets the resources aside and applies them.
	Accepted Outcome = "Accepted"
)

func (o Outcome) orWorse(other Outcome) Outcome {
	order := []Outcome{Refused, Infeasible, Deferred, Accepted}
	return order[min(slices.Index(order, o), slices.Index(order, other))]
}

// Resize says what would become of a change to a pod's resources.
type Resize struct {
	Outcome Outcome `json:"outcome"`
	// Restarts names the running containers that their resizePolicy would restart,
	// in the order of the spec. It is empty if the resize is Refused or Infeasible.
	Restarts []string `json:"restarts,omitempty"`
	// Reasons has every obstacle, as a No, and then as an Unknown everything that
	// was assumed in order to reach the outcome. The kubelet's reasons are left out
	// if the API server refuses.
	Reasons []Reason `json:"reasons,omitempty"`
	// Ignored has the parts of the spec whose changes the API server drops without
	// an error, because they are no part of a resize in this release.
	Ignored []string `json:"ignored,omitempty"`
}

// String returns the outcome, and below it a line for each reason.
func (r Resize) String() string {
	heading := string(r.Outcome)
	if len(r.Restarts) > 0 {
		heading += "; restarts " + strings.Join(r.Restarts, ", ")
	}
	if len(r.Ignored) > 0 {
		heading += "; ignores " + strings.Join(r.Ignored, ", ")
	}
	return withReasons(text.Printable(heading), r.Reasons)
}

// CheckResize says what would become of newPod, if it were sent to the resize
// subresource of oldPod. oldPod is the stored pod with its status, and newPod an edited copy.
//
// Without the node's kubelet config ([Cluster.SetKubeletConfig]) the defaults
// are assumed, and a reason says so wherever a setting could change the outcome.
// ResourceQuotas and webhooks are not judged. Nor is the memory that a container
// is using, which can hold up a lower memory limit after it was accepted.
//
// It is an error if the pod is bound to a node that was not given, unless the
// resize is refused whatever that node is like.
func (c *Cluster) CheckResize(oldPod, newPod inference.PodInfo) (Resize, error) {
	s, err := c.snapshot()
	if err != nil {
		return Resize{}, err
	}
	return s.checkResize(oldPod, newPod)
}

// resizing is a resize on its way through the API server and the kubelet.
type resizing struct {
	*state
	// old is a copy of the stored pod, and pod is what would be stored.
	old, pod *corev1.Pod
	oldInfo  inference.PodInfo // a view of the stored pod, with its late fields
	// allocated is the pod with the resources that its kubelet last agreed to.
	allocated *corev1.Pod
	devices   workload.Devices
	// node is nil for a pod that is not bound, or whose node was not given.
	node *node
	// required is the features that the control plane's release needs for the change.
	required framework.Requirements
}

// resizeCheck is a rule that only a resize meets.
type resizeCheck struct {
	name, doc string
	// outcome is Refused for a rule of the API server, and Infeasible for one of the kubelet.
	outcome Outcome
	judge   func(*resizing, *report)
}

var resizeChecks = []resizeCheck{
	resizablePodCheck, resizedFieldsCheck, resizePolicyCheck, resizeQOSCheck, resizeDevicesCheck, resizeFeaturesCheck, resizeNodeCheck,
	kubeletResizesCheck, exclusiveResourcesCheck, swapCheck,
}

func (c resizeCheck) by() Component {
	if c.outcome == Refused {
		return APIServer
	}
	return Kubelet
}

func (s *state) checkResize(oldPod, newPod inference.PodInfo) (Resize, error) {
	if !oldPod.IsValid() || !newPod.IsValid() {
		return Resize{}, errNoPod
	}
	r := &resizing{state: s, old: copyPod(oldPod), oldInfo: oldPod, node: s.nodeNamed(oldPod.Spec.NodeName)}
	result := Resize{Outcome: Accepted, Ignored: r.submit(newPod.Spec)}
	var err error
	if r.devices, err = s.devicesOf(oldPod); err != nil {
		return Resize{}, err
	}
	if r.required, err = s.framework.ExplainUpdate(viewOf(r.old, oldPod), viewOf(r.pod, oldPod), s.release); err != nil {
		return Resize{}, err
	}
	r.run(&result, slices.Concat(repeatedAdmission, resizeChecks), APIServer)

	switch {
	case result.Outcome == Refused, r.old.Spec.NodeName == "":
		return result.sorted(), nil
	case r.node == nil:
		return Resize{}, fmt.Errorf("the pod's node %s was not given, so what becomes of the resize is not known; add the Node", text.Quote(r.old.Spec.NodeName))
	}
	if r.allocated = allocatedPod(r.old); !workload.IsResized(&r.allocated.Spec, &r.pod.Spec) {
		return result.sorted(), nil // The kubelet has nothing to decide.
	}
	r.run(&result, resizeChecks, Kubelet)
	if err := r.admitAgain(&result); err != nil {
		return Resize{}, err
	}
	if result.Outcome != Infeasible {
		result.Restarts = r.restarts()
	}
	return result.sorted(), nil
}

func (r *resizing) run(result *Resize, checks []resizeCheck, by Component) {
	for _, c := range checks {
		if c.by() == by && !r.skipped[c.name] {
			out := wordedReport(c.name, by)
			c.judge(r, out)
			result.add(c.outcome, out.reasons...)
		}
	}
}

// add records reasons, of which each No leads to an outcome.
func (r *Resize) add(outcome Outcome, reasons ...Reason) {
	for _, reason := range reasons {
		if r.Reasons = append(r.Reasons, reason); reason.Answer == No {
			r.Outcome = r.Outcome.orWorse(outcome)
		}
	}
}

func (r Resize) sorted() Resize {
	r.Reasons = verdictOf(r.Reasons).Reasons
	return r
}

// refuse is [report.no] for a resize, which always needs the text of its reasons.
func (r *report) refuse(path *field.Path, summary, problem, remedy string) {
	r.no(func() Reason { return newReason(path, summary, problem, remedy) })
}

func (r *report) assume(path *field.Path, summary, problem, remedy string) {
	r.unknown(func() Reason { return newReason(path, summary, problem, remedy) })
}

func newReason(path *field.Path, summary, problem, remedy string) Reason {
	reason := Reason{Summary: summary, Problem: problem, Remedy: remedy}
	if path != nil {
		reason.Path = path.String()
	}
	return reason
}
