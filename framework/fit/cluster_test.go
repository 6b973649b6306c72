package fit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	goruntime "runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
)

func TestOptionsAreChecked(t *testing.T) {
	prepare := func(inference.PodInfo) func(fit.NodeInfo) []fit.Reason { return nil }
	for want, opts := range map[string]fit.Options{
		"Release is not set":     {},
		"NodePorts":              {Release: v137, Skip: []string{"NodePort"}},
		"needs a Name":           {Release: v137, Checks: []fit.Check{{Name: "Mine"}}},
		`"NodePorts" is taken`:   {Release: v137, Checks: []fit.Check{{Name: "NodePorts", Prepare: prepare}}},
		"feature gates panicked": {Release: v137, Gates: strictGates{}},
	} {
		_, err := fit.NewCluster(opts)
		assert.ErrorContains(t, err, want)
	}
	clusterWith(t, fit.Options{Skip: []string{"NodePorts"}, Checks: []fit.Check{{Name: "NodePorts", Prepare: prepare}}})
}

type strictGates struct{}

func (strictGates) Enabled(name string) bool { panic("no gate " + name) }

func TestIgnoredResources(t *testing.T) {
	for ignored, want := range map[corev1.ResourceName]fit.Answer{"example.com/gpu": fit.Yes, "example.com/*": fit.Yes, "example.org/*": fit.No} {
		cluster := clusterWith(t, fit.Options{IgnoredResources: []corev1.ResourceName{ignored}}, node("n"))
		assert.Equal(t, want, check(t, cluster, pod(wantsGPU), "n").Answer, ignored)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	cluster := clusterOf(t, node("n"))
	assert.ErrorIs(t, cluster.Upsert(&corev1.ConfigMap{}), fit.ErrUnusedKind)
	assert.ErrorContains(t, cluster.Delete(object("Service", "s")), `kind "Service" of apiVersion "v1": a cluster does not use`)
	assert.ErrorContains(t, cluster.Upsert((*corev1.Pod)(nil)), "is nil")
	assert.ErrorContains(t, cluster.Upsert(&corev1.Node{}), "no metadata.name")
	assert.ErrorContains(t, cluster.Upsert(node("n", `status: {allocatable: {cpu: "1e999999"}}`)), "reading a Node")

	invalid := podTerm("podAntiAffinity", "'not valid'", host)
	for want, info := range map[string]inference.PodInfo{
		"has no spec":                    {},
		"is not a valid label selector":  pod(invalid),
		"maxSkew is 0, and must be at l": pod(`spec: {topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}]}`),
	} {
		_, err := cluster.Survey(info)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, cluster.Upsert(podOn("n", "odd", invalid, cpu("4"))), "anti-affinity is ignored")
	assert.Equal(t, fit.No, check(t, cluster, pod(cpu("1")), "n").Answer)

	verdict, err := cluster.Check(pod(), "typo")
	require.NoError(t, err)
	assert.Equal(t, "Unknown NodeName", brief(verdict))
}

func TestNilAndZeroValuesDoNotPanic(t *testing.T) {
	for _, cluster := range []*fit.Cluster{nil, {}} {
		_, checkErr := cluster.Check(pod(), "n")
		_, placeErr := cluster.Place(pod())
		_, _, createErr := cluster.PodFrom(template())
		cluster.OnAdd(node("n"), false)
		for _, err := range []error{checkErr, placeErr, createErr, cluster.Upsert(node("n")), cluster.TakeEventErrors()} {
			assert.ErrorContains(t, err, "fit.NewCluster")
		}
		assert.Nil(t, cluster.Fork())
	}
	for _, empty := range []*fit.Survey{nil, {}} {
		assert.Equal(t, fit.Unknown, empty.Verdict("n").Answer)
		assert.Equal(t, "the pod fits 0 of 0 nodes", empty.String())
	}
	assert.Empty(t, fit.NodeInfo{}.Taints())
}

func TestAbsurdRequestsLeaveNoTrace(t *testing.T) {
	cluster := clusterOf(t, node("n"), podOn("n", "a", cpu("1e30")), podOn("n", "b", cpu("1e30")), podOn("n", "c", cpu("1")))
	assert.Equal(t, fit.No, check(t, cluster, pod(cpu("1")), "n").Answer)
	require.NoError(t, errors.Join(cluster.Delete(podObject("a")), cluster.Delete(podObject("b"))))
	assert.Contains(t, check(t, cluster, pod(cpu("4")), "n").String(), "3 of 4 are free")
}

func TestNothingIsSharedWithTheCaller(t *testing.T) {
	given := typed[corev1.Node](node("n", `spec: {taints: [{key: gpu, effect: NoSchedule}]}`))
	cluster, info := clusterOf(t), pod(`spec: {nodeSelector: {zone: a}, tolerations: [{key: gpu, operator: Exists}]}`)
	require.NoError(t, cluster.Upsert(given))
	given.Labels["zone"], given.Spec.Taints[0].Key = "b", "other"
	result := survey(t, cluster, info)
	info.Spec.Tolerations[0].Key = "changed"
	require.NoError(t, cluster.Delete(given))
	assert.Equal(t, fit.Yes, result.Verdict("n").Answer)
}

func TestUsersTextStaysText(t *testing.T) {
	result := survey(t, clusterOf(t, object("Node", "n\x1b[2J")), pod(`spec: {nodeSelector: {"a\e[2J": "b\n"}}`))
	assert.NotContains(t, result.String(), "\x1b")
	assert.Contains(t, result.String(), `a\x1b[2J=b\n`)
}

// tombstone has the shape of client-go's DeletedFinalStateUnknown.
type tombstone struct {
	Key string
	Obj any
}

func TestEventHandlers(t *testing.T) {
	cluster := clusterOf(t)
	var handler interface {
		OnAdd(obj any, isInInitialList bool)
		OnUpdate(oldObj, newObj any)
		OnDelete(obj any)
	} = cluster
	handler.OnAdd(typed[corev1.Pod](podOn("a", "early", cpu("4"))), true)
	for _, name := range []string{"a", "b", "c"} {
		handler.OnAdd(typed[corev1.Node](node(name)), true)
	}
	assert.Equal(t, []string{"b", "c"}, survey(t, cluster, pod(cpu("1"))).Nodes(fit.Yes))
	handler.OnUpdate(nil, podOn("a", "early", cpu("4"), `status: {phase: Succeeded}`))
	handler.OnDelete(tombstone{"b", node("b")})
	handler.OnDelete(node("c"))
	assert.Equal(t, []string{"a"}, survey(t, cluster, pod(cpu("1"))).Nodes(fit.Yes))
	require.NoError(t, cluster.TakeEventErrors())

	handler.OnDelete(tombstone{Key: "a"})
	for range 12 {
		handler.OnAdd(&corev1.Secret{}, false)
	}
	err := cluster.TakeEventErrors()
	assert.ErrorIs(t, err, fit.ErrUnusedKind)
	assert.ErrorContains(t, err, "not a Kubernetes object")
	assert.ErrorContains(t, err, "and 3 more errors")
	assert.NoError(t, cluster.TakeEventErrors())
}

func TestOwnChecks(t *testing.T) {
	opts := fit.Options{Checks: []fit.Check{{Name: "Mine", By: fit.Kubelet, Prepare: func(pod inference.PodInfo) func(fit.NodeInfo) []fit.Reason {
		if pod.Spec.Hostname != "" {
			panic("in Prepare")
		}
		return func(n fit.NodeInfo) []fit.Reason {
			requested, allocatable := n.Requested(), n.Allocatable()
			switch {
			case n.Name() == "cursed":
				panic("on a node")
			case requested.Cpu().Value()*2 > allocatable.Cpu().Value():
				return []fit.Reason{{Problem: "over half full"}}
			}
			return nil
		}
	}}}}
	cluster := clusterWith(t, opts, node("busy"), podOn("busy", "other", cpu("3")), node("cursed"), node("idle"))
	for name, want := range map[string]string{"busy": "No Mine", "cursed": "Unknown Mine", "idle": "Yes"} {
		assert.Equal(t, want, brief(check(t, cluster, pod(), name)))
	}
	assert.Contains(t, check(t, cluster, pod(`spec: {hostname: h}`), "idle").String(), "panicked: in Prepare")
	verdict, err := cluster.CheckBound(view(podOn("busy", "pod")))
	require.NoError(t, err)
	assert.Equal(t, []fit.Reason{{Check: "Mine", Answer: fit.No, By: fit.Kubelet, Summary: "over half full", Problem: "over half full"}}, verdict.Reasons)
}

func TestCheckNodeDoesNotGuessAtOtherNodes(t *testing.T) {
	for want, pods := range map[string][]inference.PodInfo{
		"Yes":                       {pod(), pod(podTerm("podAffinity", "db", "zone")), pod(podTerm("podAntiAffinity", "web", host))},
		"No NodeResourcesFit":       {pod(cpu("2"))},
		"No InterPodAffinity":       {pod(podTerm("podAntiAffinity", "db", "zone")), pod(podTerm("podAffinity", "web", host))},
		"Unknown InterPodAffinity":  {pod(podTerm("podAntiAffinity", "web", "zone")), pod(podTerm("podAffinity", "web", "zone")), pod(app("web"), podTerm("podAffinity", "web", host))},
		"Unknown PodTopologySpread": {pod(spreadOver("zone", "web"))},
	} {
		for i, info := range pods {
			verdict, err := fit.CheckNode(fit.Options{Release: v137}, info, typed[corev1.Node](node("n")), []*corev1.Pod{typed[corev1.Pod](podObject("", app("db"), cpu("3")))})
			require.NoError(t, err)
			assert.Equal(t, want, brief(verdict), i)
		}
	}
}

func TestSurveySummary(t *testing.T) {
	cluster := clusterOf(t, node("tainted", `spec: {taints: [{key: gpu, effect: NoSchedule}]}`),
		node("fuller"), podOn("fuller", "a", cpu("4")), node("nearly"), podOn("nearly", "b", cpu("2500m")))
	result := survey(t, cluster, pod(cpu("2")))
	var order []string
	for _, miss := range result.NearestMisses(5) {
		order = append(order, miss.Node)
	}
	assert.Equal(t, []string{"nearly", "fuller", "tainted"}, order)
	assert.Empty(t, result.NearestMisses(-1))

	var summary struct {
		Answer        fit.Answer
		Fits          []string
		Causes        []fit.Cause
		NearestMisses []fit.NodeVerdict
	}
	data, err := json.Marshal(result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &summary))
	assert.Equal(t, fit.No, summary.Answer)
	assert.Equal(t, []string{}, summary.Fits)
	assert.Equal(t, result.NearestMisses(3), summary.NearestMisses)
	assert.Equal(t, fit.Cause{Check: "NodeResourcesFit", Answer: fit.No, By: fit.Scheduler, Summary: "too little free CPU", Nodes: []string{"fuller", "nearly"}}, summary.Causes[0])
}

// randomObject comes from a small pool of names, so that most replace an earlier one.
func randomObject(random *rand.Rand) *unstructured.Unstructured {
	choose := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	nodeName := fmt.Sprint("node-", random.IntN(150))
	if random.IntN(3) == 0 {
		return node(nodeName, `metadata: {labels: {zone: `+choose("a", "b", "c")+`}}`, choose("", "", `spec: {unschedulable: true}`))
	}
	return podOn(nodeName, fmt.Sprint("pod-", random.IntN(300)), app(choose("web", "db")), cpu(choose("1", "2")),
		choose("", "", "", sidecarOn443, podTerm("podAntiAffinity", "db", host)))
}

func TestHistoryAndForksLeaveNoTrace(t *testing.T) {
	type version struct {
		cluster *fit.Cluster
		objects map[string]*unstructured.Unstructured
	}
	random := rand.New(rand.NewPCG(1, 2))
	versions := []version{{clusterOf(t), map[string]*unstructured.Unstructured{}}}
	for step := 1; step < 4000; step++ {
		v, obj := versions[random.IntN(len(versions))], randomObject(random)
		switch {
		case step%800 == 0:
			versions = append(versions, version{v.cluster.Fork(), maps.Clone(v.objects)})
		case random.IntN(4) == 0:
			require.NoError(t, v.cluster.Delete(obj))
			delete(v.objects, obj.GetName())
		default:
			require.NoError(t, v.cluster.Upsert(obj))
			v.objects[obj.GetName()] = obj
		}
	}
	for _, v := range versions {
		fresh := clusterOf(t, slices.Collect(maps.Values(v.objects))...)
		require.Equal(t, fresh.Nodes(), v.cluster.Nodes())
		for _, info := range []inference.PodInfo{
			pod(cpu("2"), app("db")), pod(sidecarOn443, `spec: {nodeSelector: {zone: a}}`),
			pod(app("web"), spreadOver("zone", "web")), pod(podTerm("podAffinity", "db", host), spreadOver(host, "web")),
		} {
			got, want := survey(t, v.cluster, info), survey(t, fresh, info)
			require.Positive(t, got.Count())
			for _, name := range fresh.Nodes() {
				require.Equal(t, want.Verdict(name), got.Verdict(name))
				require.Contains(t, got.Nodes(got.Verdict(name).Answer), name)
			}
		}
	}
}

func TestReadersSeeOneMoment(t *testing.T) {
	cluster := clusterOf(t, node("a"), node("b"), podOn("a", "mover", cpu("4")))
	positions, info := objects{podOn("a", "mover", cpu("4")), podOn("b", "mover", cpu("4"))}, pod(cpu("1"))
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for i := range 300 {
				assert.NoError(t, cluster.Upsert(positions[i%2]))
				result, err := cluster.Survey(info)
				assert.NoError(t, err)
				placements, err := cluster.Fork().Place(info)
				assert.NoError(t, err)
				assert.NotEmpty(t, placements[0].Node)
				assert.NotEqual(t, result.Verdict("a").Answer, result.Verdict("b").Answer, "the pod is on exactly one node")
			}
		})
	}
	group.Wait()
}

func heapInUse() int {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsSmallAndComesBack(t *testing.T) {
	const nodes, pods = 500, 15_000
	cluster, empty := clusterOf(t), heapInUse()
	for obj := range fixture.LargeCluster(nodes) {
		require.NoError(t, cluster.Upsert(obj))
	}
	full := heapInUse() - empty
	assert.Less(t, full/pods, 600, "bytes for each pod")
	for obj := range fixture.LargeCluster(nodes) {
		require.NoError(t, cluster.Delete(obj))
	}
	assert.Less(t, heapInUse()-empty, full/20)
	assert.Empty(t, cluster.Nodes())
}
