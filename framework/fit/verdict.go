package fit

import (
	"cmp"
	"slices"
	"strings"
)

// Answer says whether a pod fits.
type Answer string

// The answers.
const (
	Yes Answer = "Yes"
	No  Answer = "No"
	// Unknown means that the input cannot decide. The reason says what is missing.
	Unknown Answer = "Unknown"
)

// and combines the answers of two checks: No outranks Unknown, and both outrank Yes.
func (a Answer) and(other Answer) Answer {
	if a == No || other == Yes {
		return a
	}
	return other
}

// Component is the part of Kubernetes that would refuse a pod.
type Component string

// The components, in the order in which a pod meets them.
const (
	// APIServer refuses to create or to change the pod.
	APIServer Component = "APIServer"
	// Scheduler leaves the pod Pending.
	Scheduler Component = "Scheduler"
	// Kubelet rejects the pod, or cannot start it, after it has been bound.
	Kubelet Component = "Kubelet"
)

// Verdict is the answer for one pod and one node. The zero value comes with an
// error, and is none of the three answers.
type Verdict struct {
	Answer Answer `json:"answer"`
	// Reasons are those of every check that did not say Yes: first each No, then
	// each Unknown, both in the order of the checks.
	Reasons []Reason `json:"reasons,omitempty"`
}

// Reason is one thing that stands between a pod and a node. The wording of its
// texts may change. They hold no control characters, whatever the objects do.
type Reason struct {
	// Check is the name of the scheduler's plugin, like NodePorts, where there is
	// one. [Checks] lists the names.
	Check string `json:"check"`
	// Answer is No or Unknown.
	Answer Answer    `json:"answer"`
	By     Component `json:"by"`
	// Path is the field of the pod, like spec.containers[0].ports[1].hostPort.
	Path string `json:"path,omitempty"`
	// Summary is the problem in a few words that are the same on every node that
	// has it, like "too little free CPU".
	Summary string `json:"summary"`
	// Problem has the amounts and the objects that are involved on this node.
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
	// RemovingPodsHelps is true if the reason would go away once enough other
	// pods were gone, as after preemption.
	RemovingPodsHelps bool `json:"removingPodsHelps"`
	// Temporary is true if the reason can go away with no change to the node or to what the pod
	// asks for: when other pods come or go, when pressure eases, or when a scheduling gate is removed.
	Temporary bool `json:"temporary"`
	// Feature is the declared feature that the node lacks, if that is the problem.
	Feature string `json:"feature,omitempty"`

	// Shortfall is, for a lack of resources, the share of the pod's request that
	// the node is short of, from 0 to 1.
	Shortfall float64 `json:"shortfall,omitempty"`
}

// String returns the check, the field, the problem and the remedy on one line.
func (r Reason) String() string {
	line := r.Check
	if r.Path != "" {
		line += " (" + r.Path + ")"
	}
	line += ": " + r.Problem
	if r.Remedy != "" {
		line += "; " + r.Remedy
	}
	return line
}

// String returns the answer, and below it a line for each reason.
func (v Verdict) String() string { return withReasons(string(v.Answer), v.Reasons) }

func withReasons(heading string, reasons []Reason) string {
	lines := []string{heading}
	for _, reason := range reasons {
		lines = append(lines, "  "+reason.String())
	}
	return strings.Join(lines, "\n")
}

// RemovingPodsHelps reports whether the answer is No only because of other pods.
func (v Verdict) RemovingPodsHelps() bool {
	return v.Answer == No && !slices.ContainsFunc(v.Reasons, func(r Reason) bool { return r.Answer == No && !r.RemovingPodsHelps })
}

// IsTemporary reports whether the answer is No only for reasons that are [Reason.Temporary].
// If a survey's nearest miss is not, no node could run the pod even when empty.
func (v Verdict) IsTemporary() bool {
	return v.Answer == No && !slices.ContainsFunc(v.Reasons, func(r Reason) bool { return r.Answer == No && !r.Temporary })
}

func verdictOf(reasons []Reason) Verdict {
	// "No" sorts before "Unknown".
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(a.Answer, b.Answer) })
	if len(reasons) == 0 {
		return Verdict{Answer: Yes}
	}
	return Verdict{Answer: reasons[0].Answer, Reasons: reasons}
}
