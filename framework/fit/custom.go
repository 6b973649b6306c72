package fit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/nodefit/inference"
)

// Check is a rule of the caller's own, such as one of a scheduler extender. It
// may gain fields, so write it with field names. It is code, so compare checks by Name.
type Check struct {
	// Name is the Check of its reasons.
	Name string
	// By is who would refuse. Empty means the scheduler. [Cluster.CheckBound]
	// runs only the kubelet's checks.
	By Component
	// Prepare is called for a pod, and returns the test of a node, or nil if the
	// pod cannot fail. The test returns no reason for a node that passes. A
	// reason's Answer is No unless it is set to Unknown.
	//
	// Neither function may change the pod or the cluster. A [Survey] calls the
	// test again when it is asked for reasons, perhaps from several goroutines,
	// so the test must give the same result each time. A panic in either
	// function makes the answer Unknown.
	Prepare func(pod inference.PodInfo) func(node NodeInfo) []Reason
}

func (c Check) adapt() check {
	// guarded runs the caller's code.
	guarded := func(run func()) (report func() Reason) {
		defer func() {
			if cause := recover(); cause != nil {
				report = func() Reason {
					return Reason{Summary: "the check panicked", Problem: fmt.Sprint("the check panicked: ", cause), Remedy: "fix the check"}
				}
			}
		}()
		run()
		return nil
	}
	return check{name: c.Name, by: cmp.Or(c.By, Scheduler), prepare: func(q *inquiry) (test, error) {
		var testNode func(NodeInfo) []Reason
		if panicked := guarded(func() { testNode = c.Prepare(q.info) }); panicked != nil {
			return test{everywhere: func(out *report) { out.unknown(panicked) }}, nil
		}
		if testNode == nil {
			return test{}, nil
		}
		return test{onNode: func(n *node, out *report) {
			var reasons []Reason
			if panicked := guarded(func() { reasons = testNode(NodeInfo{n}) }); panicked != nil {
				out.unknown(panicked)
			}
			for _, reason := range reasons {
				reason.Check, reason.Summary = c.Name, cmp.Or(reason.Summary, reason.Problem)
				if reason.Answer != Unknown {
					reason.Answer = No
				}
				out.add(reason.Answer, func() Reason { return reason })
			}
		}}, nil
	}}
}

// NodeInfo is what a [Check] sees of a node. Its methods return copies. The
// zero value is a node that has nothing. It is a view: compare or store what its methods return.
type NodeInfo struct{ node *node }

func (n NodeInfo) record() *node {
	if n.node == nil {
		return &node{profile: &profile{}}
	}
	return n.node
}

// Name returns the node's name.
func (n NodeInfo) Name() string { return n.record().name }

// Labels returns a read-only view of the node's labels, which a label selector can match.
func (n NodeInfo) Labels() labels.Labels { return n.record().labels }

// Taints returns the node's taints, without the times at which they were added.
func (n NodeInfo) Taints() []corev1.Taint { return slices.Clone(n.record().profile.Taints) }

// Allocatable returns the resources that the node offers to pods.
func (n NodeInfo) Allocatable() corev1.ResourceList { return n.record().allocatable.list() }

// Requested returns the total requests of the node's other pods, with their number as "pods".
func (n NodeInfo) Requested() corev1.ResourceList { return n.record().requested.list() }
