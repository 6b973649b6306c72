package podutil_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

func from[T any](t *testing.T, written string) *T {
	t.Helper()
	var value T
	require.NoError(t, yaml.Unmarshal([]byte(written), &value))
	return &value
}

func show(t *testing.T, list corev1.ResourceList) string {
	t.Helper()
	data, err := json.Marshal(list)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), `"`, "")
}

func accounting(version string, gates map[string]bool) podutil.Accounting {
	v := release.MustParse(version)
	return podutil.NewAccounting(v, release.Gates(v, gates))
}

func TestClassification(t *testing.T) {
	predicates := []struct {
		name  string
		holds func(*corev1.Pod) bool
	}{
		{"daemon", podutil.IsDaemonSetPod}, {"mirror", podutil.IsMirrorPod}, {"static", podutil.IsStaticPod}, {"node's", podutil.IsOwnedByNode},
		{"tied", podutil.IsTiedToNode}, {"bare", podutil.IsUncontrolled}, {"finished", podutil.IsFinished}, {"terminating", podutil.IsTerminating},
		{"recreatable", func(pod *corev1.Pod) bool { return len(podutil.FilterRecreatablePods([]*corev1.Pod{pod})) == 1 }},
	}
	owned := func(owner string) string { return `metadata: {ownerReferences: [{` + owner + `}]}` }
	annotated := func(annotation string) string { return `metadata: {annotations: {` + annotation + `}}` }
	for written, want := range map[string]string{
		`{}`: "bare recreatable",
		owned(`apiVersion: apps/v1, kind: DaemonSet, controller: true`):                  "daemon tied",
		owned(`apiVersion: apps.kruise.io/v1alpha1, kind: DaemonSet, controller: true`):  "daemon tied",
		owned(`apiVersion: apps/v1, kind: DaemonSet`):                                    "bare recreatable",
		owned(`apiVersion: v1, kind: Node, controller: true`):                            "node's tied recreatable",
		owned(`apiVersion: longhorn.io/v1, kind: Node, controller: true`):                "recreatable",
		annotated(podutil.DaemonSetPodAnnotationKey + `: "true"`):                        "daemon tied bare",
		annotated(podutil.DaemonSetPodAnnotationKey + `: "false"`):                       "bare recreatable",
		annotated(`kubernetes.io/config.mirror: ""`):                                     "mirror tied bare",
		annotated(`kubernetes.io/config.source: file`):                                   "static tied bare",
		annotated(`kubernetes.io/config.source: api`):                                    "bare recreatable",
		`{metadata: {deletionTimestamp: 2026-01-02T15:04:05Z}, status: {phase: Failed}}`: "bare finished terminating recreatable",
	} {
		var got []string
		for _, predicate := range predicates {
			if assert.False(t, predicate.holds(nil)); predicate.holds(from[corev1.Pod](t, written)) {
				got = append(got, predicate.name)
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), written)
	}
	controller, _ := podutil.Controller(from[corev1.Pod](t, owned(`apiVersion: apps.kruise.io/v1alpha1, kind: DaemonSet, controller: true`)))
	assert.Equal(t, "DaemonSet.apps.kruise.io", controller.String())
	assert.False(t, podutil.IsSidecar(nil))
}

func TestListsKeepOrderAndLeaveTheOriginals(t *testing.T) {
	a, b, mirror := fixture.PodOf(1), fixture.PodOf(2), from[corev1.Pod](t, `metadata: {annotations: {kubernetes.io/config.mirror: x}}`)
	pods := []*corev1.Pod{mirror, b, nil, a}
	assert.Equal(t, []*corev1.Pod{b, a}, podutil.FilterRecreatablePods(pods))
	copies := podutil.ClearPodNodeNames(pods)
	assert.Nil(t, copies[2])
	assert.Empty(t, copies[3].Spec.NodeName)
	clear(copies[3].Spec.Containers[0].Resources.Requests)
	assert.Equal(t, []*corev1.Pod{mirror, fixture.PodOf(2), nil, fixture.PodOf(1)}, pods)
}

func cpu(name, amount string) string {
	return fmt.Sprintf(`name: %s, resources: {requests: {cpu: %s}}`, name, amount)
}

func TestRequests(t *testing.T) {
	app := `containers: [{` + cpu("app", "1") + `}]`
	swapping := `{spec: {containers: [{` + cpu("a", "1") + `}, {` + cpu("b", "2") + `}]}, status: {containerStatuses: [{` + cpu("b", "1") + `}, {` + cpu("a", "2") + `}]}}`
	resizing := func(spec, conditions string) string {
		return `{spec: {containers: [{` + cpu("app", spec) + `}]}, status: {conditions: [` + conditions + `], containerStatuses: [{name: app, resources: {}, allocatedResources: {cpu: 2}}]}}`
	}
	withOverhead := `{spec: {overhead: {cpu: 1}, resources: {requests: {cpu: 2}}}, status: {resources: {requests: {cpu: 3}}, allocatedResources: {cpu: 3}}}`
	departed := `{spec: {` + app + `}, status: {containerStatuses: [{` + cpu("gone", "2") + `, state: {running: {}}}]}}`
	for _, tc := range []struct{ name, pod, versions, want string }{
		{"sidecar", `spec: {` + app + `, initContainers: [{restartPolicy: Always, ` + cpu("s", "1") + `}]}`, "", "{cpu:2}"},
		{"init container", `spec: {` + app + `, initContainers: [{` + cpu("i", "7") + `}]}`, "", "{cpu:7}"},
		{"init after a sidecar", `spec: {` + app + `, initContainers: [{restartPolicy: Always, ` + cpu("s", "1") + `}, {` + cpu("i", "7") + `}]}`, "", "{cpu:8}"},
		{"overhead", `spec: {` + app + `, overhead: {cpu: 250m}, initContainers: [{restartPolicy: Always, ` + cpu("s", "500m") + `}]}`, "", "{cpu:1750m}"},
		{"pod level", `spec: {resources: {requests: {memory: 1.5Gi}}, overhead: {memory: 100Mi}}`, "", "{memory:1636Mi}"},
		{"still allocated", resizing("1", ""), "", "{cpu:2}"},
		{"infeasible", resizing("64", `{type: PodResizePending, reason: Infeasible}`), "", "{cpu:2}"},
		{"beyond int64", `spec: {containers: [{` + cpu("a", `"9223372036854775807"`) + `}, {` + cpu("b", "1m") + `}]}`, "", "{cpu:9223372036854775807001m}"},
		{"swap, by container", swapping, "1.34 1.35 1.36", "{cpu:4}"},
		{"swap, by pod", swapping, "1.37 1.38 1.39", "{cpu:3}"},
		{"overhead twice", withOverhead, "1.36 1.37", "{cpu:4}"},
		{"overhead once", withOverhead, "1.38", "{cpu:3}"},
		{"departed, ignored", departed, "1.37", "{cpu:1}"},
		{"departed, counted", departed, "1.38", "{cpu:3}"},
		{"many names", `spec: {containers: [{resources: {requests: {a: 1, b: 1, c: 1, d: 1, e: 1, f: 1}}}, {resources: {requests: {a: 1, e: 1, f: 1, pids: 1}}}]}`,
			"1.38", "{a:2,b:1,c:1,d:1,e:2,f:2}"},
	} {
		if tc.versions == "" {
			tc.versions = "1.35 1.36 1.37 1.38"
		}
		pod := from[corev1.Pod](t, tc.pod)
		for version := range strings.FieldsSeq(tc.versions) {
			for range 3 {
				total := accounting(version, nil).Requests(pod)
				assert.Equal(t, tc.want, show(t, total), "%s in %s", tc.name, version)
				for _, amount := range total {
					amount.Add(amount) // reaches the pod, if they share memory
				}
			}
		}
		assert.Equal(t, from[corev1.Pod](t, tc.pod), pod, tc.name)
	}
}

func TestLimits(t *testing.T) {
	pod := from[corev1.Pod](t, `spec: {overhead: {cpu: 1, memory: 1Gi}, containers: [{resources: {limits: {cpu: 1, memory: 1Gi}}}, {resources: {limits: {cpu: 1}}}]}`)
	assert.Equal(t, "{cpu:3,memory:2Gi}", show(t, accounting("1.37", nil).Limits(pod)))
	assert.Equal(t, "{cpu:3}", show(t, podutil.Accounting{}.Limits(pod)))
	assert.Equal(t, corev1.ResourceList{}, podutil.Accounting{}.Limits(nil))
}

func TestDRAAmounts(t *testing.T) {
	const pod = `{"spec": {}, "status": {
		"nodeAllocatableResourceClaimStatuses": [{"containers": ["a", "b"], "resources": {"cpu": 1},
			"mapping": [{"name": "cpu", "quantity": 2}], "overhead": [{"name": "cpu", "perPod": 1, "perContainer": 2}]}],
		"extraNodeAllocatableResources": [{"containerName": "a", "requests": {"cpu": 9}}, {"requests": {"cpu": 3}}]}}`
	for version, want := range map[string]string{"1.35": "{}", "1.36": "{cpu:1}", "1.37": "{cpu:7}", "1.38": "{cpu:3}"} {
		withDRA := accounting(version, map[string]bool{"DRANodeAllocatableResources": true})
		totals, err := withDRA.FromJSON([]byte(pod))
		require.NoError(t, err)
		assert.Equal(t, want, show(t, totals.Requests), version)
		assert.Equal(t, version != "1.35", withDRA.NeedsJSON())
		assert.False(t, accounting(version, nil).NeedsJSON())

		_, err = withDRA.FromJSON([]byte(strings.NewReplacer(`"cpu": 3`, `"cpu": "1e-999999999"`, `"cpu": 1`, `"cpu": "1e-999999999"`).Replace(pod)))
		assert.Equal(t, version != "1.35", err != nil)
	}
}

func TestTemplateRequests(t *testing.T) {
	defaults := from[corev1.LimitRange](t, `spec: {limits: [{type: Pod, max: {cpu: 9}}, {type: Container, defaultRequest: {cpu: 100m}, default: {memory: 64Mi}}]}`)
	class := from[nodev1.RuntimeClass](t, `overhead: {podFixed: {cpu: 250m}}`)
	for _, tc := range []struct {
		template string
		opts     podutil.TemplateOptions
		want     string
	}{
		{`containers: [{resources: {limits: {cpu: 200m}}}]`, podutil.TemplateOptions{}, "{cpu:200m}"},
		{`containers: [{}]`, podutil.TemplateOptions{LimitRanges: []*corev1.LimitRange{nil, defaults}}, "{cpu:100m,memory:64Mi}"},
		{`containers: [{resources: {limits: {cpu: 200m}}}]`, podutil.TemplateOptions{LimitRanges: []*corev1.LimitRange{defaults}, RuntimeClass: class}, "{cpu:450m,memory:64Mi}"},
		{`resources: {limits: {cpu: 4, memory: 1Gi}}, containers: [{` + cpu("a", "1") + `}]`, podutil.TemplateOptions{}, "{cpu:1,memory:1Gi}"},
	} {
		template := from[corev1.PodTemplateSpec](t, `spec: {`+tc.template+`}`)
		original, originalDefaults := template.DeepCopy(), defaults.DeepCopy()
		for _, v := range release.Known() {
			assert.Equal(t, tc.want, show(t, podutil.NewAccounting(v, nil).TemplateRequests(template, tc.opts)))
		}
		assert.Equal(t, original, template)
		assert.Equal(t, originalDefaults, defaults)
	}
	assert.Empty(t, podutil.Accounting{}.TemplateRequests(nil, podutil.TemplateOptions{}))
}

func TestQOSClass(t *testing.T) {
	const guaranteed = `resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1000m, memory: 1Gi}}`
	for written, want := range map[string]corev1.PodQOSClass{
		`spec: {containers: [{resources: {limits: {example.com/gpu: 1}}}]}`: "BestEffort",
		`spec: {containers: [{` + guaranteed + `}]}`:                        "Guaranteed",
		`spec: {containers: [{` + guaranteed + `}], initContainers: [{}]}`:  "Burstable",
		`spec: {containers: [{}], ` + guaranteed + `}`:                      "Guaranteed",
		`status: {qosClass: Burstable}`:                                     "Burstable",
	} {
		assert.Equal(t, want, podutil.QOSClass(from[corev1.Pod](t, written)), written)
	}
	assert.Equal(t, corev1.PodQOSBestEffort, podutil.QOSClass(nil))
}

var kept corev1.ResourceList

func TestRequestsAllocatesOnlyTheResult(t *testing.T) {
	pod := fixture.UsualPod()
	total := podutil.PodRequests(pod)
	result := testing.AllocsPerRun(10, func() { kept = corev1.ResourceList{"cpu": total["cpu"], "memory": total["memory"]} })
	for _, v := range release.Known() {
		a := podutil.NewAccounting(v, nil)
		assert.Equal(t, result, testing.AllocsPerRun(10, func() { kept = a.Requests(pod) }), v)
	}
	assert.Len(t, kept, 2)
}

func TestInvalidAmounts(t *testing.T) {
	latest, v137 := podutil.Accounting{}, podutil.NewAccounting(release.MustParse("1.37"), nil)
	inContainer := func(resources string) string { return `containers: [{resources: {` + resources + `}}]` }
	const app = "spec.containers[0].resources"
	const initAbovePod = `resources: {limits: {cpu: 1}}, initContainers: [{resources: {limits: {cpu: 2}}}]`
	for _, c := range []struct {
		accounting podutil.Accounting
		spec, path string
	}{
		{latest, inContainer(`requests: {cpu: 1, example.com/gpu: 1}, limits: {cpu: 2, example.com/gpu: 1}`), ""},
		{latest, inContainer(`requests: {cpu: 2}, limits: {cpu: 1}`), app + ".requests[cpu]"},
		{latest, inContainer(`requests: {cpu: -1}`), app + ".requests[cpu]"},
		{latest, inContainer(`requests: {gpu: 1}`), app + ".requests[gpu]"},
		{latest, inContainer(`requests: {example.com/gpu: 1}`), app + ".requests[example.com/gpu]"},
		{latest, inContainer(`limits: {example.com/gpu: 0.5}`), app + ".limits[example.com/gpu]"},
		{latest, inContainer(`limits: {cpu: 1, hugepages-2Mi: 3Mi}`), app + ".limits[hugepages-2Mi]"},
		{latest, inContainer(`limits: {hugepages-2Mi: 2Mi}`), app},
		{latest, `resources: {requests: {cpu: 0}}, ` + inContainer(`requests: {cpu: 8}`), "spec.resources.requests[cpu]"},
		{latest, `resources: {limits: {cpu: 1}}, ` + inContainer(`limits: {cpu: 2}`), app + ".limits[cpu]"},
		{latest, `resources: {limits: {pids: 1024}}`, "spec.resources.limits[pids]"},
		{latest, `resources: {limits: {cpu: 1}}, os: {name: windows}`, "spec.resources"},
		{latest, initAbovePod, "spec.initContainers[0].resources.limits[cpu]"},
		{v137, initAbovePod, ""},
	} {
		var spec corev1.PodSpec
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+c.spec+"}"), &spec))
		var paths []string
		for _, invalid := range c.accounting.InvalidAmounts(&spec) {
			paths = append(paths, invalid.Path)
		}
		assert.Equal(t, c.path, strings.Join(paths, " "), c.spec)
	}
	assert.Empty(t, latest.InvalidAmounts(nil))
}

func TestASpecAloneIgnoresTheStatus(t *testing.T) {
	pod := from[corev1.Pod](t, `{spec: {containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 1, memory: 1Gi}}}]},
		status: {qosClass: Burstable, containerStatuses: [{name: app, resources: {requests: {cpu: 3}, limits: {cpu: 3}}}]}}`)
	var latest podutil.Accounting
	assert.Equal(t, "{cpu:3}", show(t, latest.Requests(pod)))
	assert.Equal(t, "{cpu:1}", show(t, latest.SpecRequests(&pod.Spec)))
	assert.Equal(t, "{cpu:1,memory:1Gi}", show(t, latest.SpecLimits(&pod.Spec)))
	assert.Equal(t, corev1.PodQOSGuaranteed, latest.SpecQOSClass(&pod.Spec))
	assert.Empty(t, latest.SpecRequests(nil))
	assert.Equal(t, corev1.PodQOSBestEffort, latest.SpecQOSClass(nil))
}
