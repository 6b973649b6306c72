package frameworktest_test

import (
	"fmt"
	"log"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/frameworktest"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

// recorder stands in for a test that is meant to fail.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Helper()                           {}
func (r *recorder) Errorf(format string, args ...any) { r.failure += fmt.Sprintf(format, args...) }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...); runtime.Goexit() }

func failureOf(test func(testing.TB)) string {
	var r recorder
	var done sync.WaitGroup
	done.Go(func() { test(&r) })
	done.Wait()
	return r.failure
}

// This also fails for a new built-in rule that has no pod here.
func TestEveryBuiltinKeepsTheContractAndHasItsPod(t *testing.T) {
	for _, d := range features.Builtin() {
		frameworktest.CheckDescriptor(t, d)
		for _, v := range release.Known() {
			if d.AppliesTo(v) && !d.Scheduling.IsZero() {
				frameworktest.AssertNeeds(t, nil, v.String(), frameworktest.PodNeeding(t, d.Name), d.Name)
			}
			if d.AppliesTo(v) && !d.Update.IsZero() {
				oldPod, newPod := frameworktest.UpdateNeeding(t, d.Name)
				frameworktest.AssertUpdateNeeds(t, nil, v.String(), oldPod, newPod, d.Name)
			}
		}
	}
}

func TestNoexecMountsFit(t *testing.T) {
	pod := frameworktest.PodNeeding(t, features.VolumeBindMountOptions)
	frameworktest.AssertLacks(t, nil, "1.37", pod, frameworktest.Node(t, "1.37"), features.VolumeBindMountOptions)
	frameworktest.AssertFits(t, nil, "1.37", pod, frameworktest.Node(t, "1.37",
		frameworktest.WithGates(map[string]bool{features.VolumeBindMountOptions: true}),
		frameworktest.WithRuntime(features.RuntimeMountOptions)))
}

func TestFailuresExplain(t *testing.T) {
	pod := frameworktest.PodNeeding(t, features.RestartAllContainersOnContainerExits)
	for says, test := range map[string]func(testing.TB){
		"restartPolicyRules[0].action": func(tb testing.TB) { frameworktest.AssertNeeds(tb, nil, "1.37", pod) },
		"the update needs nothing":     func(tb testing.TB) { frameworktest.AssertUpdateNeeds(tb, nil, "1.37", pod, pod, "A") },
		"turn on feature gates":        func(tb testing.TB) { frameworktest.AssertFits(tb, nil, "1.37", pod, frameworktest.Node(tb, "1.35")) },
		"the node is nil":              func(tb testing.TB) { frameworktest.AssertFits(tb, nil, "1.37", pod, nil) },
		"not a Kubernetes version":     func(tb testing.TB) { frameworktest.Node(tb, "new") },
		"did you mean": func(tb testing.TB) {
			frameworktest.Node(tb, "1.37", frameworktest.WithGates(map[string]bool{"MemoryQos": true}))
		},
		"use UpdateNeeding": func(tb testing.TB) { frameworktest.PodNeeding(tb, features.DynamicContainers) },
		"use PodNeeding":    func(tb testing.TB) { frameworktest.UpdateNeeding(tb, features.CgroupOptions) },
	} {
		assert.Contains(t, failureOf(test), says)
	}
}

func TestCheckDescriptorCatchesEachBreach(t *testing.T) {
	calls := 0
	for says, d := range map[string]features.Descriptor{
		"invalid":  {Gates: []string{""}},
		"panicked": {Scheduling: inference.When("spec", func(p inference.PodInfo) bool { return p.Status.Phase == "" })},
		"scheduling rule changed": {Scheduling: inference.When("spec", func(p inference.PodInfo) bool {
			p.Spec.HostPID = true
			return false
		})},
		"update rule changed": {Update: inference.WhenUpdate("spec", func(u inference.Update) bool {
			u.New.Spec.Volumes = nil
			return false
		})},
		"not deterministic": {Scheduling: inference.When("spec", func(inference.PodInfo) bool { calls++; return calls%2 == 0 })},
		"changes nothing":   {Update: inference.WhenUpdate("spec", func(u inference.Update) bool { return u.New.Spec.HostNetwork })},
	} {
		d.Name, d.Doc = "Acme", "Doc."
		assert.Contains(t, failureOf(func(tb testing.TB) { frameworktest.CheckDescriptor(tb, d) }), says)
	}
}

func TestFake(t *testing.T) {
	fake, pod := frameworktest.FakeDescriptor("Fake"), inference.FromPod(frameworktest.FakePod("Fake"))
	frameworktest.CheckDescriptor(t, fake, pod)
	fw, err := framework.New(fake)
	require.NoError(t, err)
	frameworktest.AssertUpdateNeeds(t, fw, "1.38", frameworktest.PlainPod(t), pod, "Fake")
	required, err := fw.ExplainUpdate(frameworktest.PlainPod(t), pod, release.Latest())
	require.NoError(t, err)
	assert.Len(t, required[0].Paths, 1, "both rules find the same field")
	frameworktest.AssertFits(t, fw, "1.36", pod, frameworktest.Node(t, "1.36", frameworktest.WithFramework(fw), frameworktest.WithGates(map[string]bool{"Fake": true})))
}

func ExampleFakeDescriptor() {
	fw, err := framework.New(frameworktest.FakeDescriptor("Fake"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fw.InferForPodScheduling(inference.FromPod(frameworktest.FakePod("Fake")), release.Latest()))
	// Output: [Fake] <nil>
}

func TestTheWorkerFitsBesideTheDatabase(t *testing.T) {
	cluster := frameworktest.Cluster(t, "1.37",
		frameworktest.Node(t, "1.37", frameworktest.WithName("small"), frameworktest.WithAllocatable("cpu", "2")),
		frameworktest.Pod(t, "db", frameworktest.RunningOn("small"), frameworktest.WithRequest("cpu", "1500m")))
	frameworktest.AssertWorks(t, cluster, inference.FromPod(frameworktest.Pod(t, "worker")), "small")
	large := frameworktest.Pod(t, "worker", frameworktest.WithRequest("cpu", "1"))
	frameworktest.AssertRefused(t, cluster, inference.FromPod(large), "small", "NodeResourcesFit")
}

func TestWholeFitAssertionsFailWithTheReasons(t *testing.T) {
	cluster := frameworktest.Cluster(t, "1.37", frameworktest.Node(t, "1.37", frameworktest.WithName("plain")),
		frameworktest.Node(t, "1.37", frameworktest.WithLabels(map[string]string{"pool": "gpu"}),
			frameworktest.WithTaints(corev1.Taint{Key: "gpu", Effect: corev1.TaintEffectNoSchedule})))
	pod := inference.FromPod(frameworktest.Pod(t, "web"))
	for want, test := range map[string]func(testing.TB){
		"the taint gpu:NoSchedule": func(tb testing.TB) { frameworktest.AssertWorks(tb, cluster, pod, "node-1.37") },
		"is Unknown":               func(tb testing.TB) { frameworktest.AssertWorks(tb, cluster, pod, "missing") },
		"is Yes":                   func(tb testing.TB) { frameworktest.AssertRefused(tb, cluster, pod, "plain") },
		"the checks [NodePorts]":   func(tb testing.TB) { frameworktest.AssertRefused(tb, cluster, pod, "node-1.37", "NodePorts") },
		"is not a quantity":        func(tb testing.TB) { frameworktest.Pod(tb, "web", frameworktest.WithRequest("cpu", "lots")) },
	} {
		assert.Contains(t, failureOf(test), want)
	}
}
