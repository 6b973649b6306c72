package conformance

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/events"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/scheduler"
	schedulerconfig "k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"
	schedulerframework "k8s.io/kubernetes/pkg/scheduler/framework"
	schedulerprofile "k8s.io/kubernetes/pkg/scheduler/profile"
)

// stored returns a generated object as this release's API server would hold it.
func stored(written object) runtime.Object {
	obj, _, err := clientscheme.Codecs.UniversalDeserializer().Decode(toJSON(written), nil, nil)
	if err != nil {
		panic(err)
	}
	if pod, isPod := obj.(*corev1.Pod); isPod {
		coreconversion.SetObjectDefaults_Pod(pod)
	}
	return obj
}

func storedAll(written []object) (objects []runtime.Object) {
	for _, o := range written {
		objects = append(objects, stored(o))
	}
	return objects
}

// realScheduler is a kube-scheduler that has read a fake API server, and does
// not run. Beside the default profile it has one for each plugin that can
// refuse, so that every refusal shows and not only the first.
type realScheduler struct {
	*scheduler.Scheduler
	ctx     context.Context
	plugins []string
	stop    func()
}

// fakeRecorders gives a recorder of whatever type this release's factory returns.
func fakeRecorders() schedulerprofile.RecorderFactory {
	factory := reflect.TypeFor[schedulerprofile.RecorderFactory]()
	return reflect.MakeFunc(factory, func([]reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(&events.FakeRecorder{}).Convert(factory.Out(0))}
	}).Interface().(schedulerprofile.RecorderFactory)
}

func newRealScheduler(tb testing.TB, objects []runtime.Object) *realScheduler {
	tb.Helper()
	ctx, cancel := context.WithCancel(tb.Context())
	// The scheduler's informer does not list finished pods.
	client := fake.NewClientset(slices.DeleteFunc(slices.Clone(objects), func(obj runtime.Object) bool {
		pod, isPod := obj.(*corev1.Pod)
		return isPod && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
	})...)
	build := func(factory informers.SharedInformerFactory, profiles []schedulerconfig.KubeSchedulerProfile) *scheduler.Scheduler {
		built, err := scheduler.New(ctx, client, factory, nil, fakeRecorders(), scheduler.WithProfiles(profiles...), scheduler.WithParallelism(1))
		require.NoError(tb, err)
		return built
	}

	defaults, err := latest.Default()
	require.NoError(tb, err)
	listed := build(informers.NewSharedInformerFactory(fake.NewClientset(), 0), defaults.Profiles).Profiles[corev1.DefaultSchedulerName].ListPlugins()
	s := &realScheduler{ctx: ctx, plugins: []string{"SchedulingGates"}}
	for _, filter := range listed.Filter.Enabled {
		s.plugins = append(s.plugins, filter.Name)
	}
	profiles := defaults.Profiles
	for _, name := range s.plugins {
		alone := *defaults.Profiles[0].DeepCopy()
		alone.SchedulerName = name
		alone.Plugins = &schedulerconfig.Plugins{MultiPoint: schedulerconfig.PluginSet{Enabled: []schedulerconfig.Plugin{{Name: "PrioritySort"}, {Name: "DefaultBinder"}, {Name: name}}}}
		profiles = append(profiles, alone)
	}

	factory := informers.NewSharedInformerFactory(client, 0)
	s.Scheduler = build(factory, profiles)
	s.stop = func() {
		cancel()
		factory.Shutdown()
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	require.NoError(tb, s.WaitForHandlersSync(ctx))
	s.refresh(tb)
	return s
}

func (s *realScheduler) snapshot() *schedulercache.Snapshot {
	return s.Profiles[corev1.DefaultSchedulerName].SnapshotSharedLister().(*schedulercache.Snapshot)
}

func (s *realScheduler) refresh(tb testing.TB) {
	require.NoError(tb, s.Cache.UpdateSnapshot(klog.Background(), s.snapshot()))
}

// refusals returns, for each node, the status of each plugin that refuses the pod there.
func (s *realScheduler) refusals(tb testing.TB, pod *corev1.Pod) map[string]map[string]*fwk.Status {
	tb.Helper()
	nodes, err := s.snapshot().NodeInfos().List()
	require.NoError(tb, err)
	refusals := map[string]map[string]*fwk.Status{}
	for _, node := range nodes {
		refusals[node.Node().Name] = map[string]*fwk.Status{}
	}
	for _, name := range s.plugins {
		alone, state := s.Profiles[name], schedulerframework.NewCycleState()
		narrowed, everywhere, _ := alone.RunPreFilterPlugins(s.ctx, state, pod)
		for _, plugin := range alone.PreEnqueuePlugins() {
			everywhere = cmp.Or(plugin.PreEnqueue(s.ctx, pod), everywhere)
		}
		for _, node := range nodes {
			status := everywhere
			switch {
			case !status.IsSuccess():
			case !narrowed.AllNodes() && !narrowed.NodeNames.Has(node.Node().Name):
				status = fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "ruled out in PreFilter")
			default:
				status = alone.RunFilterPluginsWithNominatedPods(s.ctx, state, pod, node)
			}
			if !status.IsSuccess() {
				refusals[node.Node().Name][name] = status
			}
		}
	}
	return refusals
}
