package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-base/featuregate"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/internal/workload"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

var resizeGates = []string{
	"NodeDeclaredFeatures", "InPlacePodLevelResourcesVerticalScaling", "InPlacePodVerticalScalingInitContainers",
	"InPlacePodVerticalScalingMemoryBackedVolumes", "PodLevelResourcesFixDefaulting", "PodLevelResourcesFixInitContainerLimits",
	"DRANodeAllocatableResources", "WorkloadControlledSwap",
}

var resizeAmounts = map[corev1.ResourceName][]string{
	"cpu": {"0", "250m", "500m", "1", "1", "2", "3", "6"}, "memory": {"0", "256Mi", "512Mi", "1Gi", "1Gi", "2Gi", "5Gi", "9Gi"},
	"ephemeral-storage": {"1Gi", "2Gi"}, "hugepages-2Mi": {"2Mi", "4Mi"}, "swap": {"0", "1Gi"},
}

func (d dice) amountOf(name corev1.ResourceName) resource.Quantity {
	return resource.MustParse(pick(d, resizeAmounts[name]...))
}

// multiplied parses the amount anew each time, because Mul can change the copies of a quantity too.
func multiplied(amount string, factor int64) resource.Quantity {
	product := resource.MustParse(amount)
	product.Mul(factor)
	return product
}

// sizedResources is a small request of each resource that is set, with a limit that is equal, larger or absent.
func (d dice) sizedResources(class corev1.PodQOSClass, scale int64) (r corev1.ResourceRequirements) {
	if class == corev1.PodQOSBestEffort {
		return r
	}
	r.Requests, r.Limits = corev1.ResourceList{}, corev1.ResourceList{}
	for _, name := range []corev1.ResourceName{"cpu", "memory"} {
		amount := pick(d, resizeAmounts[name][1:4]...)
		r.Requests[name], r.Limits[name] = multiplied(amount, scale), multiplied(amount, scale)
		switch {
		case class == corev1.PodQOSGuaranteed || d.oneIn(5):
		case d.oneIn(2):
			delete(r.Limits, name)
		default:
			r.Limits[name] = multiplied(amount, 2*scale)
		}
	}
	if other := pick[corev1.ResourceName](d, "ephemeral-storage", "hugepages-2Mi", "swap"); d.oneIn(12) {
		r.Limits[other] = d.amountOf(other)
	}
	return r
}

// startedPod is a pod as the API server has stored it, with the status that its kubelet gives it.
func (d dice) startedPod(t *testing.T, name string) *corev1.Pod {
	t.Helper()
	for {
		class := pick(d, corev1.PodQOSBurstable, corev1.PodQOSBurstable, corev1.PodQOSBurstable, corev1.PodQOSGuaranteed, corev1.PodQOSGuaranteed, corev1.PodQOSBestEffort)
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default", UID: types.UID(name)}}
		pod.Spec.NodeName, pod.Spec.Containers, pod.Spec.InitContainers = "node", make([]corev1.Container, 1+d.IntN(2)), make([]corev1.Container, d.IntN(3))
		if d.oneIn(4) {
			pod.Spec.Resources = ptr.To(d.sizedResources(class, 3))
		}
		for place, c := range workload.Containers(&pod.Spec) {
			c.Name, c.Image = fmt.Sprintf("c%d%t", place.Index, place.Init), "app:1"
			if pod.Spec.Resources == nil || d.oneIn(2) {
				c.Resources = d.sizedResources(class, 1)
			}
			if place.Init && d.oneIn(2) {
				c.RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
			}
			if d.oneIn(3) {
				c.ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: pick[corev1.ResourceName](d, "cpu", "memory"), RestartPolicy: pick(d, corev1.RestartContainer, corev1.RestartContainer, corev1.NotRequired)}}
			}
		}
		if d.oneIn(3) {
			pod.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: d.resizableVolume()}}}
		}
		switch d.IntN(40) {
		case 0:
			pod.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
		case 1:
			pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
		case 2:
			pod.Spec.Overhead = fixture.Amounts("cpu", "250m", "memory", "256Mi")
			pod.Spec.RuntimeClassName = ptr.To("boxed")
		case 3:
			pod.Spec.NodeSelector = map[string]string{"pool": "relabelled"}
		case 4:
			pod.Spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "kernel.msgmax", Value: "1"}}}
		}
		coreconversion.SetObjectDefaults_Pod(pod)
		created := internalPod(t, pod)
		if podregistry.Strategy.PrepareForCreate(t.Context(), created); len(podregistry.Strategy.Validate(t.Context(), created)) > 0 {
			continue
		}
		require.NoError(t, coreconversion.Convert_core_Pod_To_v1_Pod(created, pod, nil))
		pod.ResourceVersion, pod.Status.Phase = "1", corev1.PodRunning
		for place, c := range workload.Containers(&pod.Spec) {
			status := corev1.ContainerStatus{Name: c.Name, Resources: c.Resources.DeepCopy(), AllocatedResources: c.Resources.Requests.DeepCopy()}
			statuses := &pod.Status.ContainerStatuses
			if place.Init {
				statuses = &pod.Status.InitContainerStatuses
			}
			if !place.Init || podutil.IsSidecar(c) {
				status.State.Running = &corev1.ContainerStateRunning{}
			}
			*statuses = append(*statuses, status)
		}
		return as[corev1.Pod](pod) // Multiplied quantities share memory with their copies, and some releases add to those.
	}
}

func (d dice) resizableVolume() *corev1.EmptyDirVolumeSource {
	return &corev1.EmptyDirVolumeSource{
		Medium:    pick(d, corev1.StorageMediumMemory, corev1.StorageMediumMemory, ""),
		SizeLimit: pick(d, nil, ptr.To(d.amountOf("memory")), ptr.To(d.amountOf("memory"))),
	}
}

// resized returns a copy with one or two changes, most of which a controller might make.
func (d dice) resized(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for range 1 + d.IntN(4)/3 {
		c := &pod.Spec.Containers[d.IntN(len(pod.Spec.Containers))]
		if len(pod.Spec.InitContainers) > 0 && d.oneIn(4) {
			c = &pod.Spec.InitContainers[d.IntN(len(pod.Spec.InitContainers))]
		}
		r, name := &c.Resources, pick[corev1.ResourceName](d, "cpu", "memory")
		if pod.Spec.Resources != nil && d.oneIn(2) || d.oneIn(30) {
			pod.Spec.Resources = cmp.Or(pod.Spec.Resources, &corev1.ResourceRequirements{})
			r = pod.Spec.Resources
		}
		set := func(list *corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) {
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name] = amount
		}
		switch amount, change := d.amountOf(name), d.IntN(40); {
		case change == 0:
			delete(pick(d, r.Requests, r.Limits), name)
		case change == 1:
			other := pick[corev1.ResourceName](d, "ephemeral-storage", "hugepages-2Mi", "swap", "swap")
			set(&r.Limits, other, d.amountOf(other))
		case change == 2:
			c.ResizePolicy = pick(d, nil, []corev1.ContainerResizePolicy{{ResourceName: name, RestartPolicy: corev1.RestartContainer}})
		case change == 3:
			pick(d,
				func() { c.Name = "renamed" }, func() { c.Image = "app:2" }, func() { pod.Spec.Resources = nil }, func() { pod.Spec.Volumes = nil },
				func() { slices.Reverse(pod.Spec.Containers) }, func() { pod.Spec.InitContainers = nil }, func() { pod.Spec.Hostname = "other" })()
		case change < 9 && len(pod.Spec.Volumes) > 0:
			pod.Spec.Volumes[0].EmptyDir.SizeLimit = d.resizableVolume().SizeLimit
		case change < 14:
			set(&r.Limits, name, amount)
		case change < 22:
			set(&r.Requests, name, amount)
		default:
			if limit, limited := r.Limits[name]; limited && (limit.Equal(r.Requests[name]) || limit.Cmp(amount) < 0) {
				set(&r.Limits, name, amount)
			}
			set(&r.Requests, name, amount)
		}
	}
	return pod
}

// waiting returns a pod whose containers have asked for a new size, and the pod as it runs.
func (d dice) waiting(t *testing.T, server resizeServer, pod *corev1.Pod) (desired, allocated *corev1.Pod) {
	t.Helper()
	desired, refusals := server.resize(t, pod, d.resized(pod))
	if len(refusals) > 0 || !d.oneIn(2) || !equality.Semantic.DeepEqual(desired.Spec.Resources, pod.Spec.Resources) || workload.IsMemoryVolumeResized(&pod.Spec, &desired.Spec) {
		return pod, pod
	}
	desired.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: pick(d, corev1.PodReasonDeferred, corev1.PodReasonInfeasible)}}
	return desired, pod
}

// withOddStatus sometimes gives a pod the status of an old kubelet, or amounts from DRA.
func (d dice) withOddStatus(pod *corev1.Pod, gate featuregate.FeatureGate) *corev1.Pod {
	written := *as[object](pod)
	status := written["status"].(object)
	switch {
	case d.oneIn(40):
		delete(status["containerStatuses"].([]any)[0].(object), "resources")
	case isOn(gate, "DRANodeAllocatableResources") && d.oneIn(4):
		cpu := pick(d, "250m", "1")
		amounts := object{"cpu": cpu}
		status["nodeAllocatableResourceClaimStatuses"] = []object{{"containers": []string{"c0false"}, "resources": amounts, "mapping": []object{{"name": "cpu", "quantity": cpu}}}}
		status["extraNodeAllocatableResources"] = []object{{"requests": amounts, "limits": amounts}, {"containerName": pick(d, "c0false", "c0true"), "requests": amounts, "limits": amounts}}
	}
	return as[corev1.Pod](written)
}

// resizeWorld is one node, as its control plane and its kubelet see it.
type resizeWorld struct {
	ServerGates map[string]bool
	Config      object
	Node        *corev1.Node
	LimitRange  *corev1.LimitRange
	Others      []*corev1.Pod

	kubeletGates    map[string]bool
	declared        []string
	othersAllocated []*corev1.Pod
	server          resizeServer
	host            *resizeHost
	cluster         *fit.Cluster
}

func (d dice) resizeWorld(t *testing.T) *resizeWorld {
	t.Helper()
	w := &resizeWorld{host: &resizeHost{
		config: cm.NodeConfig{CPUManagerPolicy: pick(d, "none", "none", "static"), MemoryManagerPolicy: pick(d, "None", "None", "Static"), CgroupVersion: 2},
		swap:   pick(d, "NoSwap", "NoSwap", "LimitedSwap"),
	}}
	var gate featuregate.FeatureGate
	w.ServerGates, gate = d.validGates(resizeGates...)
	if w.kubeletGates = w.ServerGates; d.oneIn(3) {
		// The gates that change how a pod is counted stay as the control plane has them.
		w.kubeletGates, _ = d.validGates(append(resizeGates[1:4:4], "InPlacePodVerticalScalingExclusiveCPUs", "InPlacePodVerticalScalingExclusiveMemory", "PodLevelResourceManagers")...)
		for _, shared := range []string{"DRANodeAllocatableResources", "WorkloadControlledSwap"} {
			if w.ServerGates[shared] {
				w.kubeletGates[shared] = true
			}
		}
		gate, _ = useGates(w.kubeletGates)
	}
	w.Config = object{
		"featureGates": w.kubeletGates, "memorySwap": object{"swapBehavior": w.host.swap}, "kubeReserved": object{"cpu": "1"},
		"cpuManagerPolicy": w.host.config.CPUManagerPolicy, "memoryManagerPolicy": w.host.config.MemoryManagerPolicy,
		"reservedMemory": []object{{"numaNode": 0, "limits": object{"memory": "100Mi"}}},
	}
	w.declared = peerDiscover(gate, w.host.config.CPUManagerPolicy, nil)
	w.Node = fixture.Node("node", w.declared...)
	if d.oneIn(4) { // The Node has kept these from before its kubelet's gates were changed.
		w.Node.Status.DeclaredFeatures = featureNames()
	}
	w.Node.APIVersion, w.Node.Kind = "v1", "Node"
	w.Node.Labels = map[string]string{corev1.LabelOSStable: "linux"}
	w.Node.Status.NodeInfo = corev1.NodeSystemInfo{KubeletVersion: "v" + minorVersion + ".1", OperatingSystem: "linux", KernelVersion: "6.8.0"}
	w.Node.Status.Allocatable = fixture.Amounts("cpu", pick(d, "5", "8"), "memory", pick(d, "8Gi", "12Gi"), "pods", "110", "ephemeral-storage", "50Gi", "hugepages-2Mi", "1Gi")
	if d.oneIn(12) {
		w.Node.Status.Conditions = []corev1.NodeCondition{{Type: pick(d, corev1.NodeDiskPressure, corev1.NodeMemoryPressure), Status: corev1.ConditionTrue}}
	}
	if target.AtLeast(v136) && d.oneIn(20) {
		w.Node.Labels[corev1.LabelOSStable] = "windows"
	}
	w.LimitRange = as[corev1.LimitRange](newObject("v1", "LimitRange", "default", "limits", object{"spec": object{"limits": pick(d, nil, nil, nil, nil,
		[]object{{"type": "Container", "max": object{"cpu": "2"}}}, []object{{"type": "Pod", "min": object{"memory": "1Gi"}}})}}))

	gate, _ = useGates(w.ServerGates)
	w.server = newResizeServer(t, gate, w.Node, w.LimitRange)
	var err error
	w.cluster, err = fit.NewCluster(fit.Options{Release: target, Gates: release.Gates(target, w.ServerGates)})
	require.NoError(t, err)
	config, err := kubeletconfig.FromStruct(w.Config)
	require.NoError(t, err)
	require.NoError(t, errors.Join(w.cluster.Upsert(w.Node), w.cluster.Upsert(w.LimitRange), w.cluster.SetKubeletConfig("node", config)))
	for i := range d.IntN(3) {
		desired, allocated := d.waiting(t, w.server, d.startedPod(t, fmt.Sprint("other-", i)))
		w.Others, w.othersAllocated = append(w.Others, desired), append(w.othersAllocated, allocated)
		require.NoError(t, w.cluster.Upsert(desired))
	}
	return w
}

// resizeCase is one resize, with the answer of the release's own code.
type resizeCase struct {
	Old      *corev1.Pod
	New      *corev1.PodSpec
	Outcome  fit.Outcome
	Restarts []string
	// refusing is the plugins that refuse, or "validation", and why is their words.
	refusing sets.Set[string]
	why      string
}

func (d dice) resizeCase(t *testing.T, w *resizeWorld) resizeCase {
	t.Helper()
	gate, _ := useGates(w.ServerGates)
	old, allocated := d.startedPod(t, "pod"), (*corev1.Pod)(nil)
	if old = d.withOddStatus(old, gate); d.oneIn(4) {
		old, allocated = d.waiting(t, w.server, old)
	}
	allocated = cmp.Or(allocated, old)
	submitted := d.resized(old)
	stored, refusals := w.server.resize(t, old, submitted)
	c := resizeCase{Old: old, New: &submitted.Spec, Outcome: fit.Refused, refusing: sets.KeySet(refusals), why: fmt.Sprint(refusals)}
	if len(refusals) > 0 {
		return c
	}
	gate, _ = useGates(w.kubeletGates)
	w.host.desired = append([]*corev1.Pod{stored}, w.Others...)
	c.Outcome, c.why = w.host.decide(w.Node, admitHandlers(t, w.Node, gate, nil, w.declared), append([]*corev1.Pod{allocated}, w.othersAllocated...))
	if c.Outcome != fit.Infeasible {
		c.Restarts = w.host.restarts(t.Context(), allocated, stored)
	}
	return c
}

func (c resizeCase) ask(t *testing.T, cluster *fit.Cluster) fit.Resize {
	t.Helper()
	resize, err := cluster.CheckResize(inference.FromPod(c.Old), inference.PodInfo{Spec: c.New})
	require.NoError(t, err)
	return resize
}

func TestResizesAgree(t *testing.T) {
	defer resetGates()
	d := newDice(31)
	outcomes, refusals, restarts, failures := map[fit.Outcome]int{}, map[string]int{}, 0, 0
	for range 400 {
		w := d.resizeWorld(t)
		for range 50 {
			c := d.resizeCase(t, w)
			ours := c.ask(t, w.cluster)
			checks, plugins := sets.Set[string]{}, sets.Set[string]{}
			for _, reason := range ours.Reasons {
				if reason.Answer == fit.No {
					checks.Insert(reason.Check)
				}
				if _, isPlugin := w.server.plugins[reason.Check]; isPlugin {
					plugins.Insert(reason.Check)
				}
			}
			sameParts := c.refusing.Equal(plugins) && (plugins.Len() == 0 || checks.Equal(plugins)) || c.refusing.Has("validation") && checks.Len() > plugins.Len()
			if ours.Outcome != c.Outcome || !slices.Equal(ours.Restarts, c.Restarts) || !sameParts {
				t.Errorf("Kubernetes says %s %v: %s\nours: %v\ngates: %v, and the kubelet's %v\ninput: %s", c.Outcome, c.Restarts, c.why, ours, w.ServerGates, w.kubeletGates, saved(t, []any{c, w}))
				if failures++; failures == 8 {
					t.FailNow()
				}
			}
			outcomes[c.Outcome]++
			restarts += len(c.Restarts)
			for check := range checks {
				refusals[check]++
			}
		}
	}
	t.Logf("outcomes: %v; %d restarts; refusals: %v", outcomes, restarts, refusals)
	require.Greater(t, min(outcomes[fit.Refused], outcomes[fit.Infeasible], outcomes[fit.Deferred], outcomes[fit.Accepted], restarts), 300)
	for _, check := range fit.Checks() {
		isNewer := !target.AtLeast(v136) && (check.Name == "PodResizeValidator" || check.Name == "ResizeWithDevices")
		require.True(t, !check.ResizeOnly || isNewer || refusals[check.Name] > 0, check.Name)
	}
}

// TestGeneratedResizeReplay records a resize for each set of reasons, for the root module to replay on the oldest k8s.io/api.
func TestGeneratedResizeReplay(t *testing.T) {
	defer resetGates()
	d := newDice(32)
	var lines []byte
	seen := sets.Set[string]{}
	for range 150 {
		w := d.resizeWorld(t)
		for range 40 {
			c := d.resizeCase(t, w)
			ours, topic := c.ask(t, w.cluster), fmt.Sprint(c.Outcome, len(c.Restarts) > 0)
			for _, reason := range ours.Reasons {
				topic += reason.Summary
			}
			if len(ours.Reasons) <= 1 && !seen.Has(topic) {
				seen.Insert(topic)
				lines = append(append(lines, toJSON(withoutBlanks(object{"world": w, "resize": c}))...), '\n')
			}
		}
	}
	generated(t, "framework/fit/testdata/resizes_"+minorVersion+".jsonl", lines)
}
