package fit_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/kubeletconfig"
)

func setsSysctl(name string) string {
	return `spec: {securityContext: {sysctls: [{name: ` + name + `, value: "1"}]}}`
}

func under(condition string) *unstructured.Unstructured {
	return node("n", `status: {conditions: [{type: `+condition+`, status: "True"}]}`)
}

const (
	strictGroups  = `spec: {securityContext: {supplementalGroupsPolicy: Strict}}`
	ownUsers      = `spec: {hostUsers: false}`
	boxed         = `spec: {runtimeClassName: boxed}`
	readOnlyMount = `spec: {containers: [{name: app, volumeMounts: [{name: v, readOnly: true, recursiveReadOnly: Enabled}]}]}`
	hasRuntime    = `status: {nodeInfo: {containerRuntimeVersion: "containerd://1.7.0"}}`
	guaranteed    = `spec: {containers: [{name: app, resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}]}`
	podLevelCPU   = `spec: {resources: {requests: {cpu: "1"}}}`
)

var (
	windows     = node("n", `status: {nodeInfo: {operatingSystem: windows}}`)
	boxedClass  = object("RuntimeClass", "boxed", `handler: runsc`)
	twoHandlers = node("n", `status: {runtimeHandlers: [{name: "", features: {userNamespaces: true, recursiveReadOnlyMounts: true}}, {name: runsc, features: {userNamespaces: false, recursiveReadOnlyMounts: false}}]}`)
	numericGate = map[string]bool{"TaintTolerationComparisonOperators": true}
	slaTaint    = node("n", `spec: {taints: [{key: sla, value: "950", effect: NoExecute}]}`)
	slaPod      = pod(`spec: {tolerations: [{key: sla, operator: Gt, value: "900"}]}`)
	defaults    = &kubeletconfig.Settings{}
)

var kubeletScenarios = []scenario{
	{name: "spec.os", pod: pod(`spec: {os: {name: windows}}`), want: "No PodOS", says: "is for windows, and the node runs linux"},
	{name: "the pod's OS label", objects: objects{windows}, pod: pod(`metadata: {labels: {kubernetes.io/os: linux}}`), want: "No PodOS", says: "metadata.labels[kubernetes.io/os]"},
	{name: "a node without an OS", objects: objects{object("Node", "n", `status: {allocatable: {pods: "1"}}`)}, pod: pod(`spec: {os: {name: linux}}`), want: "Unknown PodOS"},
	{name: "Strict groups", objects: objects{node("n", `status: {features: {supplementalGroupsPolicy: true}}`)}, pod: pod(strictGroups), want: "Yes"},
	{name: "Strict groups on an old runtime", objects: objects{node("n", hasRuntime)}, pod: pod(strictGroups), want: "No SupplementalGroupsPolicy"},
	{name: "Strict groups on a template node", pod: pod(strictGroups), want: "Unknown SupplementalGroupsPolicy", says: "copy status.features"},
	{name: "Strict groups on 1.32", objects: objects{node("n", hasRuntime, `status: {nodeInfo: {kubeletVersion: v1.32.9}}`)}, pod: pod(strictGroups), want: "Yes"},
	{name: "a safe sysctl", pod: pod(setsSysctl("net/ipv4/tcp_syncookies")), want: "Yes"},
	{name: "a safe sysctl of a shared namespace", pod: pod(setsSysctl("net.ipv4.tcp_syncookies"), `spec: {hostNetwork: true}`), want: "No Sysctls", says: "network namespace"},
	{name: "a safe sysctl without a kernel version", pod: pod(setsSysctl("net.ipv4.tcp_rmem")), want: "Unknown Sysctls", says: "kernel version"},
	{name: "a safe sysctl on a new kernel", objects: objects{node("n", `status: {nodeInfo: {kernelVersion: 6.8.0-45-generic}}`)}, pod: pod(setsSysctl("net.ipv4.tcp_rmem")), want: "Yes"},
	{name: "a safe sysctl on an old kernel", objects: objects{node("n", `status: {nodeInfo: {kernelVersion: 4.14.1}}`)}, config: defaults, pod: pod(setsSysctl("net.ipv4.tcp_rmem")), want: "No Sysctls", says: "only from Linux 4.15"},
	{name: "an unsafe sysctl without a config", pod: pod(setsSysctl("net.core.somaxconn")), want: "Unknown Sysctls", says: "configuration was not given"},
	{name: "an unsafe sysctl", config: defaults, pod: pod(setsSysctl("net.core.somaxconn")), want: "No Sysctls", says: "allowedUnsafeSysctls"},
	{name: "an allowed sysctl", config: &kubeletconfig.Settings{AllowedUnsafeSysctls: []string{"net.core.*"}}, pod: pod(setsSysctl("net.core.somaxconn")), want: "Yes"},
	{name: "a sysctl of the whole node", pod: pod(setsSysctl("vm.swappiness")), want: "No Sysctls", says: "the whole node"},
	{name: "a sysctl on Windows", objects: objects{windows}, pod: pod(setsSysctl("net.ipv4.tcp_syncookies")), want: "No Sysctls"},
	{name: "a RuntimeClass that was not given", pod: pod(boxed), want: "Unknown RuntimeHandler", says: "RuntimeClass boxed was not given"},
	{name: "a listed handler", objects: objects{boxedClass, twoHandlers}, pod: pod(boxed), want: "Yes"},
	{name: "a missing handler", objects: objects{boxedClass, node("n", `status: {runtimeHandlers: [{name: runc}]}`)}, pod: pod(boxed), want: "No RuntimeHandler", says: "handler runsc"},
	{name: "a node that lists no handlers", objects: objects{boxedClass}, pod: pod(boxed), want: "Unknown RuntimeHandler"},
	{name: "the default handler's capabilities", objects: objects{twoHandlers}, pod: pod(ownUsers, readOnlyMount), want: "Yes"},
	{name: "a kubelet with user namespaces off", release: v135, objects: objects{node("n", kubelet135, `status: {runtimeHandlers: [{name: "", features: {userNamespaces: true}}]}`)}, pod: pod(ownUsers),
		config: &kubeletconfig.Settings{FeatureGates: map[string]bool{"UserNamespacesSupport": false, "ProcMountType": false}}, want: "No RuntimeHandler", says: "UserNamespacesSupport must be on"},
	{name: "a handler without user namespaces", objects: objects{boxedClass, twoHandlers}, pod: pod(boxed, ownUsers), want: "No RuntimeHandler", says: "spec.hostUsers"},
	{name: "a handler without read-only mounts", objects: objects{boxedClass, twoHandlers}, pod: pod(boxed, readOnlyMount), want: "No RuntimeHandler", says: "volumeMounts[0].recursiveReadOnly"},
	{name: "user namespaces on a template node", pod: pod(ownUsers), want: "Unknown RuntimeHandler"},
	{name: "a stale feature", objects: objects{node("n", declaresIt, `status: {nodeInfo: {kubeletVersion: v1.34.4}}`)}, pod: pod(restartsAll), want: "No KubeletFeatures", says: "its 1.34 kubelet does not have"},
	{name: "a feature whose gate was turned off", objects: objects{node("n", declaresIt)}, pod: pod(restartsAll), want: "No KubeletFeatures",
		config: &kubeletconfig.Settings{FeatureGates: map[string]bool{features.RestartAllContainersOnContainerExits: false}}},
	{name: "a kubelet that checks features alone", release: v135, objects: objects{node("n", `status: {nodeInfo: {kubeletVersion: v1.35.1}}`)}, pod: pod(restartsAll), want: "No KubeletFeatures",
		config: &kubeletconfig.Settings{FeatureGates: map[string]bool{"NodeDeclaredFeatures": true}}},
	{name: "a feature that the status needs", release: v138, objects: objects{node("n", declaresIt, `status: {nodeInfo: {kubeletVersion: v1.38.0}}`)},
		pod: pod(`status: {extraNodeAllocatableResources: [{requests: {cpu: "1"}}]}`), want: "No KubeletFeatures"},
	{name: "a kubelet that would not start", config: &kubeletconfig.Settings{MaxPods: -1}, pod: pod(), want: "No KubeletConfig", says: "maxPods"},
	{name: "disk pressure", objects: objects{under("DiskPressure")}, pod: pod(guaranteed), want: "No NodePressure", says: "DiskPressure"},
	{name: "disk pressure and a critical pod", objects: objects{under("DiskPressure")}, pod: template(`spec: {priorityClassName: system-node-critical}`), want: "Yes"},
	{name: "memory pressure and a BestEffort pod", objects: objects{under("MemoryPressure")}, pod: pod(), want: "No NodePressure"},
	{name: "memory pressure and a pod with requests", objects: objects{under("MemoryPressure")}, pod: pod(cpu("1")), want: "Yes"},
	{name: "a numeric toleration that the kubelet may not know", gates: numericGate, objects: objects{slaTaint}, pod: slaPod, want: "Unknown NoExecuteTaints"},
	{name: "a numeric toleration that the kubelet knows", gates: numericGate, objects: objects{slaTaint}, config: &kubeletconfig.Settings{FeatureGates: numericGate}, pod: slaPod, want: "Yes"},
	{name: "AppArmor", pod: pod(`spec: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}`), want: "Unknown AppArmor"},
	{name: "pod-level resources on Windows", objects: objects{windows}, pod: pod(podLevelCPU), want: "No PodLevelResources", says: "Windows"},
	{name: "NUMA alignment", pod: pod(guaranteed), want: "Unknown TopologyManager", says: "single-numa-node",
		config: &kubeletconfig.Settings{TopologyManagerPolicy: "single-numa-node", CPUManagerPolicy: "static", ReservedSystemCPUs: "0"}},
}

func TestCheckBoundHasTheKubeletsRulesAlone(t *testing.T) {
	cluster := clusterOf(t,
		node("n", `spec: {unschedulable: true, taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoExecute}]}`),
		podOn("n", "other", cpu("3"), sidecarOn443, podTerm("podAntiAffinity", "web", host)))
	const toleratesB = `spec: {tolerations: [{key: b, operator: Exists}]}`
	for want, members := range map[string][]string{
		"Yes":                 {toleratesB, app("web"), wantsGPU, usesClaim("missing")},
		"No NoExecuteTaints":  {},
		"No NodeResourcesFit": {toleratesB, cpu("2")},
		"No NodePorts":        {toleratesB, sidecarOn443},
		"No NodeAffinity":     {`metadata: {annotations: {kubernetes.io/config.source: file}}, spec: {nodeSelector: {zone: b}}`},
	} {
		verdict, err := cluster.CheckBound(view(podOn("n", "pod", members...)))
		require.NoError(t, err)
		assert.Equal(t, want, brief(verdict))
		for _, reason := range verdict.Reasons {
			assert.Equal(t, fit.Kubelet, reason.By)
		}
	}
	_, err := cluster.CheckBound(pod())
	assert.ErrorContains(t, err, "no spec.nodeName")
}

func TestKubeletConfigFollowsTheNode(t *testing.T) {
	cluster, unsafe := clusterOf(t), pod(setsSysctl("net.core.somaxconn"))
	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{AllowedUnsafeSysctls: []string{"net.*"}})
	require.NoError(t, err)
	require.NoError(t, cluster.SetKubeletConfig("n", config))
	require.NoError(t, errors.Join(cluster.Upsert(node("n")), cluster.Upsert(node("twin"))))
	assert.Equal(t, []string{"n"}, survey(t, cluster, unsafe).Nodes(fit.Yes))
	require.NoError(t, errors.Join(cluster.Delete(node("n")), cluster.Upsert(node("n"))))
	assert.Equal(t, []string{"n", "twin"}, survey(t, cluster, unsafe).Nodes(fit.Unknown))

	partial, err := kubeletconfig.FromFlags("--config=/etc/kubelet.yaml")
	require.NoError(t, err)
	assert.ErrorContains(t, cluster.SetKubeletConfig("n", partial), "only a part")
}
