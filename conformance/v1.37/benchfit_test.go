package conformance

import (
	"cmp"
	"fmt"
	goruntime "runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	schedulerframework "k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
)

func heapMegabytes() float64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// largeCluster also returns the time spent in Upsert, and the memory that stays.
func largeCluster(b *testing.B, nodes int) (cluster *fit.Cluster, building time.Duration, megabytes float64) {
	b.Helper()
	before := heapMegabytes()
	cluster, err := fit.NewCluster(fit.Options{Release: target})
	require.NoError(b, err)
	for obj := range fixture.LargeCluster(nodes) {
		start := time.Now()
		err = cmp.Or(err, cluster.Upsert(obj))
		building += time.Since(start)
	}
	require.NoError(b, err)
	return cluster, building, heapMegabytes() - before
}

type surveyedPod struct {
	name string
	pod  *corev1.Pod
}

func surveyedPods() []surveyedPod {
	next := func(app int) *corev1.Pod { return fixture.AppPod(app, fixture.PodsPerApp) }
	selective, spreading := next(1), next(2)
	selective.Spec.NodeSelector = map[string]string{"pool": "pool-3"}
	selective.Spec.Tolerations = []corev1.Toleration{{Key: "dedicated", Operator: corev1.TolerationOpExists}}
	spreading.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: zoneKey, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "app-2"}},
	}}
	return []surveyedPod{{"plain", next(1)}, {"selector", selective}, {"anti-affinity", next(10)}, {"spread", spreading}}
}

// count runs the default profile's PreFilter and Filter plugins on every node, on one thread.
func (s *realScheduler) count(pod *corev1.Pod) (fits int) {
	plugins, state := s.Profiles[corev1.DefaultSchedulerName], schedulerframework.NewCycleState()
	nodes, _ := s.snapshot().NodeInfos().List()
	if _, status, _ := plugins.RunPreFilterPlugins(s.ctx, state, pod); !status.IsSuccess() {
		return 0
	}
	for _, node := range nodes {
		if plugins.RunFilterPlugins(s.ctx, state, pod, node).IsSuccess() {
			fits++
		}
	}
	return fits
}

// BenchmarkSurvey times, on both sides, a pod being added and removed and then the question.
func BenchmarkSurvey(b *testing.B) {
	visitor := fixture.AppPod(3, fixture.PodsPerApp)
	visitor.Spec.NodeName = fixture.PoolNode(0).Name
	for _, nodes := range []int{5000, 50_000} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			cluster, _, _ := largeCluster(b, nodes)
			oracle, logger := newRealScheduler(b, nil), klog.Background()
			defer oracle.stop()
			for obj := range fixture.LargeCluster(nodes) {
				if node, isNode := obj.(*corev1.Node); isNode {
					oracle.Cache.AddNode(logger, node)
				} else {
					require.NoError(b, oracle.Cache.AddPod(logger, obj.(*corev1.Pod)))
				}
			}
			for _, c := range surveyedPods() {
				var ours, theirs int
				compare(b, c.name, func() {
					_, _ = cluster.Upsert(visitor), cluster.Delete(visitor)
					survey, _ := cluster.Survey(inference.FromPod(c.pod))
					ours = survey.Count()
				}, func() {
					_, _ = oracle.Cache.AddPod(logger, visitor), oracle.Cache.RemovePod(logger, visitor)
					oracle.refresh(b)
					theirs = oracle.count(c.pod)
				})
				require.Equal(b, theirs, ours, c.name)
			}
		})
	}
}

func BenchmarkCluster(b *testing.B) {
	visitor := fixture.AppPod(3, fixture.PodsPerApp)
	visitor.Spec.NodeName = fixture.PoolNode(0).Name
	for _, nodes := range []int{5000, 50_000} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			cluster, building, megabytes := largeCluster(b, nodes)
			compare(b, "Upsert", func() { _ = cluster.Upsert(visitor) }, nil)
			compare(b, "Fork+Upsert", func() { _ = cluster.Fork().Upsert(visitor) }, nil)

			// A quarter each of the four kinds of pod, in apps of 100.
			var pending []inference.PodInfo
			for i := range 10_000 {
				pod := surveyedPods()[i/fixture.PodsPerApp%4].pod
				pod.Name, pod.Namespace = fmt.Sprint("pending-", i), fmt.Sprint("batch-", i/fixture.PodsPerApp)
				pending = append(pending, inference.FromPod(pod))
			}
			start := time.Now()
			placements, err := cluster.Fork().Place(pending...)
			placing := time.Since(start)
			require.NoError(b, err)
			require.False(b, slices.ContainsFunc(placements, func(p fit.Placement) bool { return p.Node == "" }))
			fmt.Printf("nodes=%d: built in %v, holds %.0f MB, places 10,000 pods in %v\n", nodes, building, megabytes, placing)
		})
	}
}
