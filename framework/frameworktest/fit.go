package frameworktest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/matching"
)

// PodOption adjusts the pod that [Pod] builds.
type PodOption func(*podOptions)

type podOptions struct {
	node     string
	requests map[corev1.ResourceName]string
}

// WithRequest sets how much of a resource the pod's container requests, such as "500m" of cpu.
func WithRequest(name corev1.ResourceName, amount string) PodOption {
	return func(o *podOptions) { o.requests[name] = amount }
}

// RunningOn binds the pod to a node, on which it then takes room.
func RunningOn(node string) PodOption { return func(o *podOptions) { o.node = node } }

// Pod returns a typed pod in the namespace default that works on a [Node]. Its
// one container, app, requests 100m of CPU and 128Mi of memory. Set any other
// field on the result.
func Pod(tb testing.TB, name string, opts ...PodOption) *corev1.Pod {
	tb.Helper()
	o := podOptions{requests: map[corev1.ResourceName]string{"cpu": "100m", "memory": "128Mi"}}
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	pod := FakePod()
	pod.Name, pod.Spec.NodeName, pod.Status.Phase = name, o.node, corev1.PodPending
	pod.Spec.Containers[0].Resources.Requests = amounts(tb, o.requests)
	if o.node != "" {
		pod.Status.Phase = corev1.PodRunning
	}
	return pod
}

// Cluster returns a cluster with a control plane of this version, such as
// "1.37", that holds the objects. For other options, use [fit.NewCluster].
func Cluster(tb testing.TB, version string, objects ...runtime.Object) *fit.Cluster {
	tb.Helper()
	cluster, err := fit.NewCluster(fit.Options{Release: parse(tb, version)})
	must(tb, err)
	for _, obj := range objects {
		must(tb, cluster.Upsert(obj))
	}
	return cluster
}

// AssertWorks fails unless every check of the scheduler and the kubelet says Yes
// to the pod on the node. Unknown fails too.
func AssertWorks(tb testing.TB, cluster *fit.Cluster, pod inference.PodInfo, node string) {
	tb.Helper()
	verdict, err := cluster.Check(pod, node)
	must(tb, err)
	if verdict.Answer != fit.Yes {
		tb.Errorf("on node %q the answer should be Yes, and is %v", node, verdict)
	}
}

// AssertRefused fails unless the answer for the pod on the node is No. If checks
// are named, like "NodePorts", they must be exactly the ones that say No.
func AssertRefused(tb testing.TB, cluster *fit.Cluster, pod inference.PodInfo, node string, checks ...string) {
	tb.Helper()
	verdict, err := cluster.Check(pod, node)
	must(tb, err)
	var refusing []string
	for _, reason := range verdict.Reasons {
		if reason.Answer == fit.No {
			refusing = append(refusing, reason.Check)
		}
	}
	if want := matching.NewSet(checks...); len(refusing) == 0 || !want.IsEmpty() && !want.Equal(matching.NewSet(refusing...)) {
		tb.Errorf("on node %q the answer should be No, from the checks %v, and is %v", node, want, verdict)
	}
}
