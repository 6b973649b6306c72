package conformance

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/kubelet/eviction"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
	kubeletsysctl "k8s.io/kubernetes/pkg/kubelet/sysctl"
	schedulerframework "k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

//go:linkname safeSysctlsOn k8s.io/kubernetes/pkg/kubelet/sysctl.getSafeSysctlAllowlist
func safeSysctlsOn(ctx context.Context, kernel func() (*utilversion.Version, error)) []string

// pressureHandler returns the eviction manager's admit handler, as it is once it has observed a node's conditions.
func pressureHandler(node *corev1.Node) lifecycle.PodAdmitHandler {
	constructor := reflect.ValueOf(eviction.NewManager)
	args := make([]reflect.Value, constructor.Type().NumIn())
	for i := range args {
		args[i] = reflect.Zero(constructor.Type().In(i))
	}
	handler := constructor.Call(args)[1]
	observed := (*[]corev1.NodeConditionType)(unsafe.Pointer(handler.Elem().Elem().FieldByName("nodeConditions").UnsafeAddr()))
	for _, condition := range node.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			*observed = append(*observed, condition.Type)
		}
	}
	return handler.Interface().(lifecycle.PodAdmitHandler)
}

// admitHandlers are the kubelet's handlers that need no host, wired as it does.
func admitHandlers(t *testing.T, node *corev1.Node, gate featuregate.FeatureGate, allowedSysctls, declared []string) []lifecycle.PodAdmitHandler {
	t.Helper()
	safe := safeSysctlsOn(t.Context(), func() (*utilversion.Version, error) {
		return utilversion.ParseGeneric(node.Status.NodeInfo.KernelVersion)
	})
	allowlist, err := kubeletsysctl.NewAllowlist(append(safe, allowedSysctls...))
	require.NoError(t, err)
	handlers := []lifecycle.PodAdmitHandler{
		pressureHandler(node), allowlist, lifecycle.NewPodFeaturesAdmitHandler(),
		lifecycle.NewPredicateAdmitHandler(
			func(context.Context, bool) (*corev1.Node, error) { return node.DeepCopy(), nil },
			lifecycle.NewAdmissionFailureHandlerStub(),
			func(*schedulerframework.NodeInfo, *lifecycle.PodAdmitAttributes) error { return nil }),
	}
	if gate.Enabled("NodeDeclaredFeatures") {
		handlers = append(handlers, lifecycle.NewDeclaredFeaturesAdmitHandler(peer, peerSet(declared), peerVersion))
	}
	return handlers
}

// checkForReason maps the reason of a rejected pod to our check.
func checkForReason(reason string) string {
	if strings.HasPrefix(reason, "OutOf") {
		return "NodeResourcesFit"
	}
	return cmp.Or(map[string]string{
		"Evicted": "NodePressure", "SysctlForbidden": "Sysctls", "PodLevelResourcesNotSupported": "PodLevelResources",
		"PodOSSelectorNodeLabelDoesNotMatch": "PodOS", "PodOSNotSupported": "PodOS", "SupplementalGroupsPolicyNotSupported": "SupplementalGroupsPolicy",
		"TaintToleration": "NoExecuteTaints", "PodFeatureUnsupported": "KubeletFeatures",
	}[reason], reason)
}

// predicateChecks are those of the one handler that reports only its first refusal.
var predicateChecks = sets.New("PodOS", "SupplementalGroupsPolicy", "NodeResourcesFit", "NodeAffinity", "NodePorts", "NoExecuteTaints")

func (d dice) boundPod(node string) *corev1.Pod {
	pod, spec := d.basePod(arrivingName)
	d.constrain(spec)
	d.needFeatures(spec)
	meta, security := pod["metadata"].(object), object{}
	spec["nodeName"], spec["securityContext"], spec["hostNetwork"], spec["hostIPC"] = node, security, d.oneIn(6), d.oneIn(6)
	d.maybe(10, spec, "os", func() any { return object{"name": pick(d, "linux", "windows")} })
	d.maybe(10, meta["labels"].(object), corev1.LabelOSStable, func() any { return pick(d, "linux", "windows") })
	d.maybe(10, meta, "annotations", func() any { return object{"kubernetes.io/config.source": pick(d, "file", "api")} })
	d.maybe(10, spec, "priority", func() any { return 2_000_000_000 })
	d.maybe(10, spec, "hostUsers", func() any { return false })
	d.maybe(8, security, "supplementalGroupsPolicy", func() any { return pick(d, "Strict", "Merge") })
	d.maybe(4, security, "sysctls", func() any {
		return []any{object{"name": pick(d, sysctlNames...), "value": "1"}}
	})
	if d.oneIn(6) {
		spec["containers"], spec["initContainers"] = []any{object{"name": "app"}}, nil
		spec["tolerations"] = append(spec["tolerations"].([]any), object{"key": pick(d, corev1.TaintNodeMemoryPressure, "other"), "operator": "Exists"})
	}
	return stored(pod).(*corev1.Pod)
}

var sysctlNames = strings.Fields(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports net.ipv4.ip_unprivileged_port_start
	net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time
	net.ipv4.tcp_notsent_lowat net.ipv4.tcp_rmem net.ipv4.tcp_slow_start_after_idle net.ipv4.tcp_syncookies net/ipv4/tcp_wmem
	net.core.somaxconn net/core/somaxconn kernel.msgmax kernel.msg_next_id kernel.sem fs.mqueue.msg_max vm.swappiness kernel.domainname user.max_user_namespaces`)

func TestEverySafeSysctlIsTried(t *testing.T) {
	for _, name := range safeSysctlsOn(t.Context(), func() (*utilversion.Version, error) { return utilversion.ParseGeneric("99.0") }) {
		require.True(t, slices.ContainsFunc(sysctlNames, func(tried string) bool { return names.DottedSysctl(tried) == name }), name)
	}
}

func (d dice) runningNode(declared []string) *corev1.Node {
	node := stored(d.node("node-0")).(*corev1.Node)
	node.Status.NodeInfo = corev1.NodeSystemInfo{
		KubeletVersion: "v" + minorVersion + ".1", OperatingSystem: "linux", ContainerRuntimeVersion: "containerd://2.1.0",
		KernelVersion: pick(d, "3.10.0-1160.el7", "4.5.7", "4.14.355", "6.8.0-45-generic"),
	}
	node.Status.DeclaredFeatures = declared
	node.Status.Features = pick(d, nil, &corev1.NodeFeatures{SupplementalGroupsPolicy: ptr.To(d.oneIn(2))})
	node.Status.RuntimeHandlers = []corev1.NodeRuntimeHandler{{Features: &corev1.NodeRuntimeHandlerFeatures{UserNamespaces: ptr.To(true)}}}
	for _, condition := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}[d.IntN(2):] {
		if d.oneIn(15) && !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == condition }) {
			node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: condition, Status: pick(d, corev1.ConditionTrue, corev1.ConditionTrue, corev1.ConditionFalse)})
		}
	}
	return node
}

func TestKubeletAdmissionAgrees(t *testing.T) {
	defer resetGates()
	d := newDice(23)
	admitted, refusals := 0, map[string]int{}
	for range 1000 {
		overrides, gate := d.validGates("NodeDeclaredFeatures", "TaintTolerationComparisonOperators", "PodLevelResources", "RestartAllContainersOnContainerExits", "VolumeBindMountOptions")
		declared := peerDiscover(gate, "none", map[features.Capability]bool{features.RuntimeMountOptions: true})
		node := d.runningNode(declared)
		if d.oneIn(4) && len(declared) > 0 {
			// The Node has kept this feature from before the kubelet's gates were changed.
			node.Status.DeclaredFeatures = matching.NewSet(append(slices.Clone(declared), features.RestartAllContainersOnContainerExits)...).Names()
		}
		allowed := pick(d, nil, []string{"net.core.somaxconn", "kernel.msg*"}, []string{"net/*", "fs.mqueue.*", "kernel.sem"})
		if target.AtLeast(v137) && d.oneIn(2) {
			allowed = append(allowed, "user.*", "kernel.domainname")
		}
		handlers := admitHandlers(t, node, gate, allowed, declared)

		cluster, err := fit.NewCluster(fit.Options{Release: target, Gates: release.Gates(target, overrides)})
		require.NoError(t, err)
		require.NoError(t, cluster.Upsert(node))
		var others []*corev1.Pod
		for i := range d.IntN(4) {
			written, spec := d.basePod(fmt.Sprint("pod-", i))
			spec["nodeName"] = node.Name
			others = append(others, stored(written).(*corev1.Pod))
			others[i].Status.Conditions = nil // The handlers never see a pending resize; TestResizesAgree covers those.
			require.NoError(t, cluster.Upsert(others[i]))
		}
		unconfigured := cluster.Fork()
		config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{FeatureGates: overrides, AllowedUnsafeSysctls: allowed})
		require.NoError(t, err)
		require.NoError(t, cluster.SetKubeletConfig(node.Name, config))

		for range 50 {
			pod, theirs := d.boundPod(node.Name), sets.Set[string]{}
			pod.Status.Conditions = nil
			for _, handler := range handlers {
				result, _ := invoke(handler.Admit, &lifecycle.PodAdmitAttributes{Pod: pod.DeepCopy(), OtherPods: others})
				if result := result.(lifecycle.PodAdmitResult); !result.Admit {
					theirs.Insert(checkForReason(result.Reason))
				}
			}
			verdict, err := cluster.CheckBound(inference.FromPod(pod))
			require.NoError(t, err)
			ours := checksAnswering(verdict, fit.Kubelet, fit.No)
			unmatched := ours.Difference(theirs)
			if theirs.HasAny(predicateChecks.UnsortedList()...) {
				unmatched = unmatched.Difference(predicateChecks)
			}
			// Whether the runtime can do what an undeclared feature needs is not in the config.
			undecided := checksAnswering(verdict, fit.Kubelet, fit.Unknown)
			if unmatched.Len() > 0 || !ours.Union(undecided).IsSuperset(theirs) || undecided.Delete("KubeletFeatures").Len() > 0 {
				t.Fatalf("with %v and %v the kubelet says %v\nours: %v\npod: %s\nnode: %s", overrides, allowed, sets.List(theirs), verdict, toJSON(pod), toJSON(node))
			}
			for name := range theirs {
				refusals[name]++
			}
			if theirs.Len() == 0 {
				admitted++
			}

			if len(overrides) == 0 {
				guess, err := unconfigured.CheckBound(inference.FromPod(pod))
				require.NoError(t, err)
				require.Contains(t, []fit.Answer{verdict.Answer, fit.Unknown}, guess.Answer, "without the config: %v\nwith it: %v", guess, verdict)
			}
		}
	}
	t.Logf("of 50000 pods %d were admitted; refusals: %v", admitted, refusals)
	require.Greater(t, admitted, 5000)
	expected := predicateChecks.Clone().Insert("NodePressure", "Sysctls", "KubeletFeatures")
	if !allGates()["PodLevelResources"].LockToDefault {
		expected.Insert("PodLevelResources")
	}
	for name := range expected {
		require.Greater(t, refusals[name], 20, name)
	}
}
