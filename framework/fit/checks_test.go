package fit_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

type objects = []*unstructured.Unstructured

// scenario asks about a pod and the node "n", which is added unless the objects have it.
type scenario struct {
	name    string
	release release.Version
	gates   map[string]bool
	objects objects
	config  *kubeletconfig.Settings
	pod     inference.PodInfo
	want    string
	// says is a part of the first reason, as it prints.
	says string
}

func (s scenario) cluster(t *testing.T, skip ...string) *fit.Cluster {
	t.Helper()
	v := cmp.Or(s.release, v137)
	cluster := clusterWith(t, fit.Options{Release: v, Gates: release.Gates(v, s.gates), Skip: skip}, append(objects{node("n")}, s.objects...)...)
	if s.config != nil {
		config, err := kubeletconfig.FromStruct(s.config)
		require.NoError(t, err)
		require.NoError(t, cluster.SetKubeletConfig("n", config))
	}
	return cluster
}

func TestScenarios(t *testing.T) {
	covered := sets.Set[string]{}
	for _, s := range slices.Concat(placementScenarios, topologyScenarios, volumeScenarios, deviceScenarios, kubeletScenarios, admissionScenarios) {
		t.Run(s.name, func(t *testing.T) {
			verdict := check(t, s.cluster(t), s.pod, "n")
			require.Equal(t, s.want, brief(verdict), verdict.String())
			for i, reason := range verdict.Reasons {
				covered.Insert(reason.Check)
				assert.True(t, i > 0 || strings.Contains(reason.String(), s.says), "%q lacks %q", reason, s.says)
				assert.NotContains(t, []string{reason.Summary, reason.Problem, reason.Remedy}, "", reason.Check)
				assert.True(t, slices.ContainsFunc(fit.Checks(), func(c fit.CheckInfo) bool { return c.Name == reason.Check && c.By == reason.By }), reason.Check)
				assert.NotContains(t, brief(check(t, s.cluster(t, reason.Check), s.pod, "n"))+",", " "+reason.Check+",", "skipped")
			}
		})
	}
	for _, c := range fit.Checks() {
		assert.True(t, c.ResizeOnly || covered.Has(c.Name), "no scenario fails the check %s", c.Name)
	}
}

const (
	sidecarOn443 = `spec: {initContainers: [{name: proxy, restartPolicy: Always, ports: [{containerPort: 443, hostPort: 443}]}]}`
	wantsGPU     = `spec: {containers: [{name: app, resources: {requests: {example.com/gpu: "1"}}}]}`
	restartsAll  = `spec: {containers: [{name: app, restartPolicyRules: [{action: RestartAllContainers}]}]}`
	declaresIt   = `status: {declaredFeatures: [RestartAllContainersOnContainerExits]}`
)

func nodeTerm(members string) string {
	return `spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{` + members + `}]}}}}`
}

var placementScenarios = []scenario{
	{name: "a plain pod", pod: pod(), want: "Yes"},
	{name: "another scheduler", pod: pod(`spec: {schedulerName: volcano}`), want: "Unknown SchedulerName", says: `"volcano"`},
	{name: "No outranks Unknown", pod: pod(`spec: {schedulerName: volcano}`, cpu("5")), want: "No NodeResourcesFit, Unknown SchedulerName"},
	{name: "a scheduling gate", pod: pod(`spec: {schedulingGates: [{name: quota}]}`), want: "No SchedulingGates", says: "spec.schedulingGates[0]"},
	{name: "a pod group", pod: pod(`spec: {schedulingGroup: {podGroupName: gang}}`), want: "Unknown GangScheduling", says: "spec.schedulingGroup"},
	{name: "a pod group in 1.35", release: v135, pod: pod(`spec: {workloadRef: {name: w, podGroup: gang}}`), want: "Unknown GangScheduling"},
	{name: "another node's name", pod: pod(`spec: {nodeName: other}`), want: "No NodeName", says: "only on the node other"},
	{name: "a cordon", objects: objects{node("n", `spec: {unschedulable: true}`)}, pod: pod(), want: "No NodeUnschedulable", says: "uncordon"},
	{name: "a template that names a cordoned node", objects: objects{node("n", `spec: {unschedulable: true}`)}, pod: template(`spec: {nodeName: "n"}`), want: "Yes"},
	{name: "a taint", objects: objects{node("n", `spec: {taints: [{key: gpu, value: a100, effect: NoExecute}]}`)}, pod: pod(), want: "No TaintToleration", says: "gpu=a100:NoExecute"},
	{name: "a PreferNoSchedule taint", objects: objects{node("n", `spec: {taints: [{key: spot, effect: PreferNoSchedule}]}`)}, pod: pod(), want: "Yes"},
	{name: "a node selector", pod: pod(`spec: {nodeSelector: {zone: b}}`), want: "No NodeAffinity", says: "selects zone=b, and the node has zone=a"},
	{name: "Gt on a label that the node lacks", pod: pod(nodeTerm(`matchExpressions: [{key: cores, operator: Gt, values: ["2"]}]`)), want: "No NodeAffinity", says: "cores>2 (the node has no label cores)"},
	{name: "an empty term", pod: pod(nodeTerm(``)), want: "No NodeAffinity", says: "an empty term"},
	{name: "sidecars on one host port", objects: objects{podOn("n", "edge-0", sidecarOn443)}, pod: pod(sidecarOn443), want: "No NodePorts",
		says: "(spec.initContainers[0].ports[0].hostPort): port 443 is held by default/edge-0"},
	{name: "the host port of a finished pod", objects: objects{podOn("n", "edge-0", sidecarOn443, `status: {phase: Failed}`)}, pod: pod(sidecarOn443), want: "Yes"},
	{name: "a pod's own host port and CPU", objects: objects{podOn("n", "pod", sidecarOn443, cpu("3"))}, pod: pod(sidecarOn443, cpu("3")), want: "Yes"},
	{name: "a node that allows one pod and has one", objects: objects{node("n", `status: {allocatable: {pods: "1"}}`), podOn("n", "other")}, pod: pod(), want: "No NodeResourcesFit", says: "allows 1 pod, and has 1"},
	{name: "exactly the free CPU", objects: objects{podOn("n", "other", cpu("2800m"))}, pod: pod(cpu("1200m")), want: "Yes"},
	{name: "just over the free CPU", objects: objects{podOn("n", "other", cpu("2800m"))}, pod: pod(cpu("1201m")), want: "No NodeResourcesFit", says: "needs 1.201 CPU; 1.2 of 4 are free"},
	{name: "no CPU on an overcommitted node", objects: objects{podOn("n", "other", cpu("9"))}, pod: pod(), want: "Yes"},
	{name: "more memory than the node has", pod: pod(`spec: {resources: {requests: {memory: 9G}}}`), want: "No NodeResourcesFit",
		says: "(spec.resources.requests[memory]): the pod needs 8.39Gi of memory, and the whole node offers 8Gi"},
	{name: "a request beyond int64", pod: pod(cpu("1e30")), want: "No NodeResourcesFit"},
	{name: "an extended resource that no node has", pod: pod(wantsGPU), want: "No NodeResourcesFit", says: "needs 1 example.com/gpu, and the node offers none"},
	{name: "the room of a nominated pod", objects: objects{podObject("other", cpu("3"), `status: {nominatedNodeName: "n"}`)}, pod: pod(cpu("2")), want: "No NodeResourcesFit"},
	{name: "a nominated pod of lower priority", objects: objects{podObject("other", cpu("3"), `status: {nominatedNodeName: "n"}`)}, pod: pod(cpu("2"), `spec: {priority: 1}`), want: "Yes"},
	{name: "a deferred resize", release: v138, pod: pod(`spec: {nodeName: "n"}, status: {conditions: [{type: PodResizePending, reason: Deferred}]}`), want: "Unknown DeferredPodScheduling"},
	{name: "an undeclared feature", objects: objects{node("n", `status: {nodeInfo: {kubeletVersion: v1.34.4}}`)}, pod: pod(restartsAll), want: "No NodeDeclaredFeatures", says: "upgrade the kubelet from 1.34"},
	{name: "a declared feature", objects: objects{node("n", declaresIt)}, pod: pod(restartsAll), want: "Yes"},
	{name: "features in a default 1.35", release: v135, objects: objects{node("n", `status: {nodeInfo: {kubeletVersion: v1.35.1}}`)}, pod: pod(restartsAll), want: "Yes"},
}

const redNamespaces = `namespaceSelector: {matchLabels: {team: red}}`

var (
	sameZone  = node("neighbour")
	otherZone = node("far", `metadata: {labels: {zone: b}}`)
	dbInShop  = podOn("n", "db-0", app("db"), `metadata: {namespace: shop}`)
)

var topologyScenarios = []scenario{
	{name: "anti-affinity in the zone", objects: objects{sameZone, podOn("neighbour", "db-0", app("db"))}, pod: pod(podTerm("podAntiAffinity", "db", "zone")),
		want: "No InterPodAffinity", says: "anti-affinity with default/db-0 in zone=a"},
	{name: "anti-affinity with a pod whose node is missing", objects: objects{podOn("gone", "db-0", app("db"))}, pod: pod(podTerm("podAntiAffinity", "db", "zone")), want: "Yes"},
	{name: "another pod's anti-affinity", objects: objects{podOn("n", "db-0", podTerm("podAntiAffinity", "web", host))}, pod: pod(app("web")),
		want: "No InterPodAffinity", says: "the anti-affinity of default/db-0 on this node selects the pod"},
	{name: "anti-affinity with itself", objects: objects{podOn("n", "pod", app("db"), podTerm("podAntiAffinity", "db", host))}, pod: pod(app("db"), podTerm("podAntiAffinity", "db", host)), want: "Yes"},
	{name: "anti-affinity stays in its namespace", objects: objects{dbInShop}, pod: pod(podTerm("podAntiAffinity", "db", host)), want: "Yes"},
	{name: "a selected namespace", objects: objects{dbInShop, object("Namespace", "shop", `metadata: {labels: {team: red}}`)}, pod: pod(podTerm("podAntiAffinity", "db", host, redNamespaces)), want: "No InterPodAffinity"},
	{name: "an unselected namespace", objects: objects{dbInShop, object("Namespace", "shop")}, pod: pod(podTerm("podAntiAffinity", "db", host, redNamespaces)), want: "Yes"},
	{name: "a namespace that was not given", objects: objects{dbInShop}, pod: pod(podTerm("podAntiAffinity", "db", host, redNamespaces)), want: "Unknown InterPodAffinity", says: "Namespace shop was not given"},
	{name: "the pod's namespace was not given", objects: objects{podOn("n", "db-0", podTerm("podAntiAffinity", "web", host, redNamespaces))}, pod: pod(app("web")), want: "Unknown InterPodAffinity", says: "Namespace default"},
	{name: "affinity into a namespace that was not given", objects: objects{dbInShop}, pod: pod(podTerm("podAffinity", "db", host, redNamespaces)), want: "Unknown InterPodAffinity"},
	{name: "affinity that is met", objects: objects{sameZone, podOn("neighbour", "db-0", app("db"))}, pod: pod(podTerm("podAffinity", "db", "zone")), want: "Yes"},
	{name: "affinity to another zone", objects: objects{otherZone, podOn("far", "db-0", app("db"))}, pod: pod(app("db"), podTerm("podAffinity", "db", "zone")), want: "No InterPodAffinity", says: `"app=db", and there is none in zone=a`},
	{name: "the first pod with affinity to its own kind", pod: pod(app("db"), podTerm("podAffinity", "db", "zone")), want: "Yes"},
	{name: "affinity over a label that the node lacks", pod: pod(app("db"), podTerm("podAffinity", "db", "rack")), want: "No InterPodAffinity", says: "no label rack"},
	{name: "too much skew", objects: objects{otherZone, podOn("n", "web-0", app("web"))}, pod: pod(app("web"), spreadOver("zone", "web")), want: "No PodTopologySpread", says: "zone=a would have 2 matching pods while zone=b has 0"},
	{name: "a terminating pod is not spread", objects: objects{otherZone, podOn("n", "web-0", app("web"), `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`)}, pod: pod(app("web"), spreadOver("zone", "web")), want: "Yes"},
	{name: "too few domains", objects: objects{podOn("n", "web-0", app("web"))}, pod: pod(app("web"), spreadOver("zone", "web", "minDomains: 2")), want: "No PodTopologySpread", says: "there are 1 and minDomains is 2"},
	{name: "a tainted domain is left out", objects: objects{node("far", `metadata: {labels: {zone: b}}, spec: {taints: [{key: x, effect: NoSchedule}]}`), podOn("n", "web-0", app("web"))},
		pod: pod(app("web"), spreadOver("zone", "web", "nodeTaintsPolicy: Honor")), want: "Yes"},
}
