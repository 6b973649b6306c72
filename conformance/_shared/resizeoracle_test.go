package conformance

import (
	"context"
	"reflect"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	apiadmission "k8s.io/apiserver/pkg/admission"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/record"
	"k8s.io/component-base/featuregate"
	podapi "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/allocation"
	allocationstate "k8s.io/kubernetes/pkg/kubelet/allocation/state"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	kubeletsources "k8s.io/kubernetes/pkg/kubelet/config"
	kubecontainer "k8s.io/kubernetes/pkg/kubelet/container"
	"k8s.io/kubernetes/pkg/kubelet/kuberuntime"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
	kubeletpod "k8s.io/kubernetes/pkg/kubelet/pod"
	kubeletstatus "k8s.io/kubernetes/pkg/kubelet/status"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/kubernetes/plugin/pkg/admission/nodedeclaredfeatures"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/podutil"
)

// resizeServer is the API server's way from a submitted resize to a stored pod.
type resizeServer struct {
	plugins map[string]apiadmission.Interface
}

func newResizeServer(t *testing.T, gate featuregate.FeatureGate, node *corev1.Node, limitRange *corev1.LimitRange) resizeServer {
	t.Helper()
	client := fake.NewClientset()
	factory := informers.NewSharedInformerFactory(client, 0)
	limits, err := limitranger.NewLimitRanger(nil)
	require.NoError(t, err)
	declared, err := nodedeclaredfeatures.NewPlugin()
	require.NoError(t, err)
	server := resizeServer{map[string]apiadmission.Interface{"LimitRanger": limits, "NodeDeclaredFeatureValidator": declared}}
	if newResizePlugin != nil {
		server.plugins["PodResizeValidator"] = construct(newResizePlugin).(apiadmission.Interface)
	}
	for _, plugin := range server.plugins {
		callIfPresent(plugin, "SetExternalKubeClientSet", client)
		callIfPresent(plugin, "SetExternalKubeInformerFactory", factory)
		callIfPresent(plugin, "InspectFeatureGates", gate)
		callIfPresent(plugin, "SetReadyFunc", apiadmission.ReadyFunc(func() bool { return true }))
	}
	limitRange = limitRange.DeepCopy()
	coreconversion.SetObjectDefaults_LimitRange(limitRange)
	require.NoError(t, factory.Core().V1().LimitRanges().Informer().GetIndexer().Add(limitRange))
	require.NoError(t, factory.Core().V1().Nodes().Informer().GetIndexer().Add(node))
	return server
}

// resize returns the pod that would be stored, and why each part that refuses it does.
func (s resizeServer) resize(t *testing.T, old, submitted *corev1.Pod) (*corev1.Pod, map[string]error) {
	t.Helper()
	submitted = submitted.DeepCopy()
	coreconversion.SetObjectDefaults_Pod(submitted)
	before, pod := internalPod(t, old.DeepCopy()), internalPod(t, submitted)
	attributes := apiadmission.NewAttributesRecord(pod, before, core.Kind("Pod").WithVersion("v1"), pod.Namespace, pod.Name,
		core.Resource("pods").WithVersion("v1"), "resize", apiadmission.Update, &metav1.UpdateOptions{}, false, nil)
	require.NoError(t, s.plugins["LimitRanger"].(apiadmission.MutationInterface).Admit(t.Context(), attributes, nil))
	podregistry.ResizeStrategy.PrepareForUpdate(t.Context(), pod, before)
	refusals := map[string]error{}
	if errs := podregistry.ResizeStrategy.ValidateUpdate(t.Context(), pod, before); len(errs) > 0 {
		// The plugins never see such a pod, and some would panic on it.
		return nil, map[string]error{"validation": errs.ToAggregate()}
	}
	for name, plugin := range s.plugins {
		if err := plugin.(apiadmission.ValidationInterface).Validate(t.Context(), attributes, nil); err != nil {
			refusals[name] = err
		}
	}
	stored := &corev1.Pod{}
	require.NoError(t, coreconversion.Convert_core_Pod_To_v1_Pod(pod, stored, nil))
	return as[corev1.Pod](stored), refusals
}

// construct calls a constructor whose parameters differ between releases. Each
// gets the first of the parts that suits it, or else a value that does nothing.
func construct(constructor any, parts ...any) any {
	f := reflect.ValueOf(constructor)
	in := make([]reflect.Value, f.Type().NumIn())
	for i := range in {
		want := f.Type().In(i)
		in[i] = reflect.Zero(want)
		if j := slices.IndexFunc(parts, func(part any) bool { return reflect.TypeOf(part).AssignableTo(want) }); j >= 0 {
			in[i] = reflect.ValueOf(parts[j])
		} else if want.Kind() == reflect.Func {
			in[i] = reflect.MakeFunc(want, func([]reflect.Value) []reflect.Value { return nil })
		}
	}
	return f.Call(in)[0].Interface()
}

// callIfPresent invokes those of some methods, named with spaces between, that this release has.
func callIfPresent(receiver any, methods string, args ...any) {
	for name := range strings.FieldsSeq(methods) {
		if method := reflect.ValueOf(receiver).MethodByName(name); method.IsValid() {
			if _, err := invoke(method.Interface(), args...); err != nil {
				panic(err)
			}
		}
	}
}

//go:linkname typeLinks reflect.typelinks
func typeLinks() (sections []unsafe.Pointer, offsets [][]int32)

//go:linkname isCgroupV2 k8s.io/kubernetes/pkg/kubelet/kuberuntime.isCgroup2UnifiedMode
var isCgroupV2 func() bool

//go:linkname keepsContainer k8s.io/kubernetes/pkg/kubelet/kuberuntime.(*kubeGenericRuntimeManager).computePodResizeAction
func keepsContainer(manager unsafe.Pointer, ctx context.Context, pod *corev1.Pod, index int, isInit bool, status *kubecontainer.Status, actions unsafe.Pointer) bool //nolint:revive // The first parameter is the linked method's receiver.

// runtimeTypes has the kubelet's unexported types, whose constructors would need a container runtime.
var runtimeTypes = sync.OnceValue(func() map[string]reflect.Type {
	goruntime.KeepAlive(reflect.ValueOf(kuberuntime.NewKubeGenericRuntimeManager)) // The linker drops the types of code that nothing reaches.
	found := map[string]reflect.Type{}
	sections, offsets := typeLinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			var held any
			*(*unsafe.Pointer)(unsafe.Pointer(&held)) = unsafe.Add(section, offset)
			if name, ours := strings.CutPrefix(reflect.TypeOf(held).String(), "*kuberuntime."); ours {
				found[name] = reflect.TypeOf(held).Elem()
			}
		}
	}
	return found
})

func setField(of reflect.Value, name string, value any) {
	field := of.Elem().FieldByName(name)
	reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().Set(reflect.ValueOf(value))
}

// resizeHost stands in for the parts of a kubelet that need a machine.
type resizeHost struct {
	cm.ContainerManager
	config  cm.NodeConfig
	swap    string
	desired []*corev1.Pod
}

func (h *resizeHost) GetNodeConfig() cm.NodeConfig                { return h.config }
func (h *resizeHost) GetActivePods() []*corev1.Pod                { return slices.Clone(h.desired) }
func (h *resizeHost) IsPodTerminatingOrTerminal(*corev1.Pod) bool { return false }
func (h *resizeHost) SyncPodNow(context.Context, *corev1.Pod)     {}

func (h *resizeHost) GetPodByUID(uid types.UID) (*corev1.Pod, bool) {
	i := slices.IndexFunc(h.desired, func(p *corev1.Pod) bool { return p.UID == uid })
	return h.desired[i], true
}

func (h *resizeHost) runtimeManager() reflect.Value {
	isCgroupV2 = func() bool { return true }
	manager := reflect.New(runtimeTypes()["kubeGenericRuntimeManager"])
	setField(manager, "memorySwapBehavior", h.swap)
	machine := reflect.New(manager.Elem().FieldByName("machineInfo").Type().Elem())
	setField(machine, "MemoryCapacity", uint64(16<<30))
	setField(machine, "SwapCapacity", uint64(4<<30))
	setField(manager, "machineInfo", machine.Interface())
	setField(manager, "getSwapControllerAvailable", func() bool { return true })
	return manager
}

// decide has the kubelet's allocation manager handle the resize of the first pod.
// allocated has each pod as the kubelet last admitted it.
func (h *resizeHost) decide(node *corev1.Node, handlers []lifecycle.PodAdmitHandler, allocated []*corev1.Pod) (fit.Outcome, string) {
	pods := kubeletpod.NewBasicPodManager()
	pods.SetPods(h.desired)
	statuses, containerRuntime := construct(kubeletstatus.NewManager, pods).(kubeletstatus.Manager), h.runtimeManager().Interface()
	manager := construct(allocation.NewInMemoryManager, statuses, h, h.config, node.Status.Allocatable, h.GetActivePods, h.GetPodByUID,
		kubeletsources.NewSourcesReady(func(sets.Set[string]) bool { return true }), &record.FakeRecorder{}).(allocation.Manager)
	callIfPresent(manager, "SetContainerRuntime", containerRuntime)
	if newResizeHandler != nil {
		manager.AddPodAdmitHandlers([]lifecycle.PodAdmitHandler{construct(newResizeHandler, resourceManagerOf(h.config), h, containerRuntime, manager).(lifecycle.PodAdmitHandler)})
	}
	manager.AddPodAdmitHandlers(handlers)
	for _, pod := range allocated {
		callIfPresent(manager, "SetAllocatedResources SetAllocatedPod", pod)
	}
	// With a gate off the kubelet does not notice that kind of change, so it sets no condition and never applies it.
	podLevel, volumes, setup := allocated[0].DeepCopy(), allocated[0].DeepCopy(), allocated[0].DeepCopy()
	podLevel.Spec.Resources, volumes.Spec.Volumes = h.desired[0].Spec.Resources, h.desired[0].Spec.Volumes
	for i, c := range h.desired[0].Spec.InitContainers {
		if !podutil.IsSidecar(&c) {
			setup.Spec.InitContainers[i] = c
		}
	}
	for gate, changed := range map[string]*corev1.Pod{
		"InPlacePodLevelResourcesVerticalScaling": podLevel, "InPlacePodVerticalScalingMemoryBackedVolumes": volumes, "InPlacePodVerticalScalingInitContainers": setup,
	} {
		if _, noticed := manager.UpdatePodFromAllocation(changed); !noticed && !isOn(utilfeature.DefaultFeatureGate, gate) && workload.IsResized(&allocated[0].Spec, &changed.Spec) {
			return fit.Infeasible, "the change is not noticed"
		}
	}
	uid := h.desired[0].UID
	callIfPresent(manager, "PushPendingResize PushPendingAllocation", uid)
	callIfPresent(manager, "RetryPendingResizes RetryPendingAllocations", "test")
	for _, condition := range statuses.GetPodResizeConditions(uid) {
		if condition.Type == corev1.PodResizePending {
			return fit.Outcome(condition.Reason), condition.Message
		}
	}
	return fit.Accepted, ""
}

// restarts asks the kubelet's runtime manager which running containers it would restart to get from one size to the next.
func (h *resizeHost) restarts(ctx context.Context, before, after *corev1.Pod) (names []string) {
	manager, actuated := h.runtimeManager(), construct(allocationstate.NewStateMemory)
	setField(manager, "actuatedState", actuated)
	for place, c := range workload.Containers(&before.Spec) {
		args := []any{before.UID, c.Name, actuatedResources(before, c)}
		if target.AtLeast(v138) {
			args = slices.Insert(args, 2, any(map[bool]podapi.ContainerType{false: podapi.Containers, true: podapi.InitContainers}[place.Init]))
		}
		callIfPresent(actuated, "SetContainerResources", args...)
	}
	if before.Spec.Resources != nil {
		callIfPresent(actuated, "SetPodLevelResources", before.UID, before.Spec.Resources)
	}
	for place, c := range workload.Containers(&after.Spec) {
		actions := reflect.New(runtimeTypes()["podActions"])
		for _, name := range []string{"ContainersToKill", "ContainersToUpdate"} {
			actions.Elem().FieldByName(name).Set(reflect.MakeMap(actions.Elem().FieldByName(name).Type()))
		}
		running := &kubecontainer.Status{State: kubecontainer.ContainerStateRunning}
		if (!place.Init || podutil.IsSidecar(c)) && !keepsContainer(manager.UnsafePointer(), ctx, after, place.Index, place.Init, running, actions.UnsafePointer()) {
			names = append(names, c.Name)
		}
	}
	return names
}
