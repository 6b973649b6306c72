package fit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/release"
)

var (
	v135 = release.MustParse("1.35")
	v137 = release.MustParse("1.37")
	v138 = release.MustParse("1.38")
)

var apiVersions = map[string]string{
	"RuntimeClass": "node.k8s.io/v1", "StorageClass": "storage.k8s.io/v1", "CSINode": "storage.k8s.io/v1", "CSIDriver": "storage.k8s.io/v1",
	"VolumeAttachment": "storage.k8s.io/v1", "ResourceClaim": "resource.k8s.io/v1", "ResourceSlice": "resource.k8s.io/v1", "DeviceClass": "resource.k8s.io/v1",
	"DaemonSet": "apps/v1", "Deployment": "apps/v1", "StatefulSet": "apps/v1", "ReplicaSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
}

// object builds an object from the members of a YAML flow mapping, merged over one another.
func object(kind, name string, members ...string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: map[string]any{}}
	obj.SetAPIVersion(cmp.Or(apiVersions[kind], "v1"))
	obj.SetKind(kind)
	obj.SetName(name)
	for _, written := range members {
		var layer map[string]any
		if err := yaml.UnmarshalStrict([]byte("{"+written+"}"), &layer); err != nil {
			panic(fmt.Sprint(written, ": ", err))
		}
		merge(obj.Object, layer)
	}
	return obj
}

func merge(into, layer map[string]any) {
	for key, value := range layer {
		existing, isObject := into[key].(map[string]any)
		if added, alsoObject := value.(map[string]any); isObject && alsoObject {
			merge(existing, added)
		} else {
			into[key] = value
		}
	}
}

// node is a Linux node of 4 CPUs in zone a, unless the members say otherwise.
func node(name string, members ...string) *unstructured.Unstructured {
	return object("Node", name, append([]string{
		`metadata: {labels: {kubernetes.io/hostname: "` + name + `", kubernetes.io/os: linux, zone: a}}`,
		`status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}, nodeInfo: {kubeletVersion: v1.37.3}}`,
	}, members...)...)
}

func podObject(name string, members ...string) *unstructured.Unstructured {
	return object("Pod", name, append([]string{`spec: {containers: [{name: app}]}`}, members...)...)
}

func podOn(nodeName, name string, members ...string) *unstructured.Unstructured {
	return podObject(name, append(members, `spec: {nodeName: "`+nodeName+`"}`)...)
}

func view(obj *unstructured.Unstructured) inference.PodInfo {
	data, _ := obj.MarshalJSON()
	info, err := inference.FromJSON(data)
	if err != nil {
		panic(err)
	}
	return info
}

func pod(members ...string) inference.PodInfo { return view(podObject("pod", members...)) }

func template(members ...string) inference.PodInfo {
	info := view(podObject("", members...))
	info.Status = nil
	return info
}

func typed[T any](obj *unstructured.Unstructured) *T {
	var converted T
	data, _ := obj.MarshalJSON()
	if err := json.Unmarshal(data, &converted); err != nil {
		panic(err)
	}
	return &converted
}

func cpu(amount string) string {
	return `spec: {containers: [{name: app, resources: {requests: {cpu: "` + amount + `"}}}]}`
}

func app(name string) string { return `metadata: {labels: {app: ` + name + `}}` }

// podTerm is required podAffinity or podAntiAffinity to an app.
func podTerm(kind, appName, key string, more ...string) string {
	return `spec: {affinity: {` + kind + `: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: ` + key +
		`, labelSelector: {matchLabels: {app: ` + appName + `}}, ` + strings.Join(more, ",") + `}]}}}`
}

func spreadOver(key, appName string, more ...string) string {
	return `spec: {topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: ` + key +
		`, labelSelector: {matchLabels: {app: ` + appName + `}}, ` + strings.Join(more, ",") + `}]}`
}

const host = "kubernetes.io/hostname"

func clusterWith(t testing.TB, opts fit.Options, objects ...*unstructured.Unstructured) *fit.Cluster {
	t.Helper()
	opts.Release = cmp.Or(opts.Release, v137)
	cluster, err := fit.NewCluster(opts)
	require.NoError(t, err)
	for _, obj := range objects {
		require.NoError(t, cluster.Upsert(obj))
	}
	return cluster
}

func clusterOf(t testing.TB, objects ...*unstructured.Unstructured) *fit.Cluster {
	t.Helper()
	return clusterWith(t, fit.Options{}, objects...)
}

// check also holds the survey to the same answer.
func check(t *testing.T, cluster *fit.Cluster, info inference.PodInfo, nodeName string) fit.Verdict {
	t.Helper()
	verdict, err := cluster.Check(info, nodeName)
	require.NoError(t, err)
	all := survey(t, cluster, info)
	require.Equal(t, verdict, all.Verdict(nodeName))
	require.Contains(t, all.Nodes(verdict.Answer), nodeName)
	return verdict
}

func survey(t *testing.T, cluster *fit.Cluster, info inference.PodInfo) *fit.Survey {
	t.Helper()
	result, err := cluster.Survey(info)
	require.NoError(t, err)
	return result
}

// brief writes a verdict like "No NodePorts, Unknown Sysctls", or "Yes".
func brief(verdict fit.Verdict) string {
	var parts []string
	for _, reason := range verdict.Reasons {
		parts = append(parts, string(reason.Answer)+" "+reason.Check)
	}
	return cmp.Or(strings.Join(slices.Compact(parts), ", "), string(verdict.Answer))
}
