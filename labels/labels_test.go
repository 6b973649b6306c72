package labels_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/labels"
)

// The tests write these short names for the long ones.
var expand = strings.NewReplacer(
	"OLDOS", "beta.kubernetes.io/os", "NEWOS", "kubernetes.io/os",
	"OLDZONE", "failure-domain.beta.kubernetes.io/zone", "NEWZONE", "topology.kubernetes.io/zone",
	"MASTER", "node-role.kubernetes.io/master", "PLANE", "node-role.kubernetes.io/control-plane", "CREATOR", "app.kubernetes.io/created-by",
	"REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution", "PREFERRED", "preferredDuringSchedulingIgnoredDuringExecution",
).Replace

func fill[T any](t *testing.T, into T, written string) T {
	t.Helper()
	require.NoError(t, yaml.UnmarshalStrict([]byte(expand(written)), into))
	return into
}

func brief(findings []labels.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, f.Path+" "+string(f.Reason))
	}
	return strings.Join(parts, ", ")
}

func term(keys ...string) string {
	var expressions []string
	for _, key := range keys {
		key, negated := strings.CutSuffix(key, "!")
		operator := "Exists"
		if negated {
			operator = "DoesNotExist"
		}
		expressions = append(expressions, `{key: `+key+`, operator: `+operator+`}`)
	}
	return `{matchExpressions: [` + strings.Join(expressions, ", ") + `]}`
}

func required(terms ...string) string {
	return `affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [` + strings.Join(terms, ", ") + `]}}}`
}

func TestMigratePodSpec(t *testing.T) {
	const terms, preferred = "affinity.nodeAffinity.REQUIRED.nodeSelectorTerms", "affinity.nodeAffinity.PREFERRED"
	prefer := func(first, second string) string {
		return `affinity: {nodeAffinity: {PREFERRED: [{weight: 1, preference: ` + first + `}` + second + `]}}`
	}
	for _, tc := range []struct{ spec, found, migrated string }{
		{`nodeSelector: {OLDOS: linux}`, "nodeSelector[OLDOS] Replaceable", `nodeSelector: {NEWOS: linux}`},
		{`nodeSelector: {OLDOS: linux, NEWOS: linux}`, "nodeSelector[OLDOS] Redundant", `nodeSelector: {NEWOS: linux}`},
		{`nodeSelector: {OLDOS: linux, NEWOS: windows}`, "nodeSelector[OLDOS] Conflict", ""},
		{`nodeSelector: {CREATOR: me}`, "nodeSelector[CREATOR] NoReplacement", ""},
		{required(term("pool", "MASTER")), terms + "[0].matchExpressions[1].key Replaceable", required(term("pool", "PLANE"))},
		{required(term("MASTER"), term("PLANE")), terms + "[0].matchExpressions[0].key Redundant", required(term("PLANE"))},
		{required(term("PLANE!", "MASTER!")), terms + "[0].matchExpressions[1].key Redundant", required(term("PLANE!"))},
		{required(term("MASTER", "PLANE!")), terms + "[0].matchExpressions[0].key Conflict", ""},
		{prefer(term("MASTER"), `, {weight: 1, preference: `+term("PLANE")+`}`), preferred + "[0].preference.matchExpressions[0].key Redundant", prefer(term("PLANE"), "")},
		{prefer(term("MASTER"), `, {weight: 9, preference: `+term("PLANE")+`}`), preferred + "[0].preference.matchExpressions[0].key Conflict", ""},
		{prefer(`{matchExpressions: [{key: a, values: [ok, OLDOS]}]}`, ""), preferred + "[0].preference.matchExpressions[0].values[1] InvalidValue", ""},
		{
			`affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: OLDZONE}]}}`, "affinity.podAntiAffinity.REQUIRED[0].topologyKey Replaceable",
			`affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: NEWZONE}]}}`,
		},
		{
			`affinity: {podAffinity: {PREFERRED: [{podAffinityTerm: {topologyKey: OLDZONE}}]}}`, "affinity.podAffinity.PREFERRED[0].podAffinityTerm.topologyKey Replaceable",
			`affinity: {podAffinity: {PREFERRED: [{podAffinityTerm: {topologyKey: NEWZONE}}]}}`,
		},
		{`topologySpreadConstraints: [{topologyKey: OLDZONE, maxSkew: 1}, {topologyKey: NEWZONE, maxSkew: 2}]`, "topologySpreadConstraints[0].topologyKey Conflict", ""},
		{
			`tolerations: [{key: MASTER, effect: NoSchedule}]`, "tolerations[0].key Replaceable",
			`tolerations: [{key: MASTER, effect: NoSchedule}, {key: PLANE, effect: NoSchedule}]`,
		},
		{`tolerations: [{key: MASTER}, {key: PLANE, operator: Equal}]`, "tolerations[0].key StillTolerated", ""},
	} {
		spec := fill(t, &corev1.PodSpec{}, tc.spec)
		found := labels.ScanPodSpec(spec, field.NewPath("worker"))
		assert.Equal(t, expand("worker."+tc.found), brief(found))

		migrated, report := labels.MigratePodSpec(spec, field.NewPath("worker"))
		if tc.migrated == "" {
			assert.Equal(t, labels.Report{Kept: found}, report)
			assert.Equal(t, spec, migrated)
		} else {
			assert.Equal(t, labels.Report{Changed: found}, report)
			assert.Equal(t, fill(t, &corev1.PodSpec{}, tc.migrated), migrated)
		}
		assert.Equal(t, fill(t, &corev1.PodSpec{}, tc.spec), spec, "the input changed")
	}
}

func TestEveryKindTypedAndUnstructured(t *testing.T) {
	const spec, selector = `spec: {nodeSelector: {OLDOS: linux}}`, "spec.nodeSelector[OLDOS] Replaceable"
	const template, inTemplate = `spec: {template: {` + spec + `}}`, "spec.template." + selector
	affinity := `nodeAffinity: {required: {nodeSelectorTerms: [` + term("OLDZONE") + `]}}`
	const inAffinity = "spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].key "
	for _, tc := range []struct {
		typed                  runtime.Object
		apiVersion, body, want string
	}{
		{&corev1.Pod{}, "v1", spec, selector},
		{&corev1.PodList{}, "v1", `items: [{}, {apiVersion: v1, kind: Pod, ` + spec + `}]`, "items[1]." + selector},
		{&corev1.PodTemplate{}, "v1", `template: {` + spec + `}`, "template." + selector},
		{&corev1.ReplicationController{}, "v1", template, inTemplate},
		{&corev1.ReplicationController{}, "v1", `spec: {}`, ""},
		{&appsv1.DaemonSet{}, "apps/v1", template, inTemplate},
		{&appsv1.Deployment{}, "apps/v1", template, inTemplate},
		{&appsv1.ReplicaSet{}, "apps/v1", template, inTemplate},
		{&appsv1.StatefulSet{}, "apps/v1", template, inTemplate},
		{&batchv1.Job{}, "batch/v1", template, inTemplate},
		{&batchv1.CronJob{}, "batch/v1", `spec: {jobTemplate: {` + template + `}}`, "spec.jobTemplate." + inTemplate},
		{&corev1.PersistentVolume{}, "v1", `spec: {` + affinity + `}`, inAffinity + "Replaceable"},
		{&corev1.PersistentVolume{}, "v1", `spec: {csi: {}, ` + affinity + `}`, inAffinity + "CSITopology"},
		{&storagev1.StorageClass{}, "storage.k8s.io/v1", `allowedTopologies: [{matchLabelExpressions: [{key: OLDZONE}]}]`, "allowedTopologies[0].matchLabelExpressions[0].key CSITopology"},
		{&storagev1.CSIStorageCapacity{}, "storage.k8s.io/v1", `nodeTopology: {matchLabels: {OLDZONE: a}}`, "nodeTopology.matchLabels[OLDZONE] CSITopology"},
		{&nodev1.RuntimeClass{}, "node.k8s.io/v1", `scheduling: {nodeSelector: {OLDOS: linux}}`, "scheduling.nodeSelector[OLDOS] Replaceable"},
		{&corev1.ConfigMap{}, "v1", `data: {OLDOS: linux}`, ""},
	} {
		_, kind, _ := strings.Cut(fmt.Sprintf("%T", tc.typed), ".")
		written := "apiVersion: " + tc.apiVersion + "\nkind: " + kind + "\n" + tc.body
		wanted := written
		if strings.HasSuffix(tc.want, "Replaceable") {
			wanted = strings.ReplaceAll(written, "OLD", "NEW")
		}
		for _, empty := range []runtime.Object{tc.typed, &unstructured.Unstructured{}} {
			obj := fill(t, empty.DeepCopyObject(), written)
			assert.Equal(t, expand(tc.want), brief(labels.Scan(obj)), "%T %s", obj, kind)
			migrated, _, err := labels.Migrate(obj)
			require.NoError(t, err)
			assert.Equal(t, fill(t, empty.DeepCopyObject(), wanted), migrated)
			assert.Equal(t, fill(t, empty.DeepCopyObject(), written), obj, "the input changed")
		}
	}
}

func TestUnstructuredLosesNothing(t *testing.T) {
	pod := func(spec any) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod", "spec": spec}}
	}
	handMade := pod(map[string]any{"future": 1, "nodeSelector": map[string]string{expand("OLDOS"): "linux"}})
	list, _, err := labels.Migrate(&unstructured.UnstructuredList{Items: []unstructured.Unstructured{*handMade}})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"future": int64(1), "nodeSelector": map[string]any{expand("NEWOS"): "linux"}}, list.Items[0].Object["spec"])

	unknownInside := pod(*fill(t, &map[string]any{}, `tolerations: [{key: MASTER, future: 1}]`))
	assert.Equal(t, "spec.tolerations[0].key Replaceable", brief(labels.Scan(unknownInside)))
	_, _, err = labels.Migrate(unknownInside)
	assert.ErrorContains(t, err, "future")

	for want, malformed := range map[string]any{"spec": "text", "spec.affinity": map[string]any{"affinity": 1}} {
		assert.Equal(t, want+" Unreadable", brief(labels.Scan(pod(malformed))))
		_, _, err = labels.Migrate(pod(malformed))
		assert.ErrorContains(t, err, want)
	}
}

func TestMigrateIsIdempotent(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	keys := []string{"MASTER", "PLANE", "OLDZONE", "NEWZONE", "CREATOR", "pool"}
	some := func(item func(key string) string) string {
		items := make([]string, r.IntN(4))
		for i := range items {
			items[i] = item(keys[r.IntN(len(keys))])
		}
		return strings.Join(items, ", ")
	}
	anyTerm := func(key string) string {
		return term([]string{key, keys[r.IntN(len(keys))] + []string{"", "!"}[r.IntN(2)]}[:1+r.IntN(2)]...)
	}
	changed := 0
	for range 1000 {
		spec := fill(t, &corev1.PodSpec{}, fmt.Sprintf(
			`{affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [%s]}, PREFERRED: [%s]}}, tolerations: [%s], topologySpreadConstraints: [%s]}`,
			some(anyTerm),
			some(func(key string) string { return fmt.Sprintf(`{weight: %d, preference: %s}`, r.IntN(2), anyTerm(key)) }),
			some(func(key string) string { return `{key: ` + key + `}` }),
			some(func(key string) string { return fmt.Sprintf(`{topologyKey: %s, maxSkew: %d}`, key, r.IntN(2)) })))
		once, first := labels.MigratePodSpec(spec, nil)
		twice, second := labels.MigratePodSpec(once, nil)
		require.Equal(t, once, twice)
		require.Empty(t, second.Changed)
		changed += len(first.Changed)
	}
	assert.Greater(t, changed, 1000)
}

func TestWarnings(t *testing.T) {
	selector := fill(t, &metav1.LabelSelector{}, `{matchLabels: {MASTER: "", CREATOR: me}, matchExpressions: [{key: OLDOS}]}`)
	assert.Equal(t, []string{
		`matchExpressions[0].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead`,
		`matchLabels.app.kubernetes.io/created-by: deprecated since v1.9`,
		`matchLabels.node-role.kubernetes.io/master: deprecated since v1.20; use "node-role.kubernetes.io/control-plane" instead`,
	}, labels.GetWarningsForNodeSelector(selector, nil))
	assert.Equal(t, []string{`term.matchExpressions[1].key: beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead`},
		labels.GetWarningsForNodeSelectorTerm(*fill(t, &corev1.NodeSelectorTerm{}, term("NEWOS", "OLDOS")), field.NewPath("term")))
	assert.Equal(t, []string{`scheduling.nodeSelector: deprecated since v1.14; use "kubernetes.io/os" instead`},
		labels.GetWarningsForRuntimeClass(fill(t, &nodev1.RuntimeClass{}, `scheduling: {nodeSelector: {OLDOS: linux}}`)))
}

func TestNil(t *testing.T) {
	assert.Empty(t, labels.GetWarningsForRuntimeClass(nil))
	assert.Empty(t, labels.GetWarningsForNodeSelector(nil, nil))
	assert.Empty(t, labels.Scan(nil))
	assert.Empty(t, labels.Scan((*corev1.Pod)(nil)))
	assert.Empty(t, labels.Scan(&unstructured.Unstructured{}))
	assert.Empty(t, labels.ScanPodSpec(nil, nil))
	pod, _, err := labels.Migrate((*corev1.Pod)(nil))
	assert.NoError(t, err)
	assert.Nil(t, pod)
	normalized, _ := labels.NormalizeNodeLabels(nil)
	assert.Nil(t, normalized)
}

func TestItemsWithoutAKindHaveThatOfTheirList(t *testing.T) {
	list := func(apiVersion, kind string, item map[string]any) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "items": []any{item}}}
	}
	pod := map[string]any{"spec": map[string]any{"nodeSelector": map[string]any{"beta.kubernetes.io/os": "linux"}}}
	assert.Equal(t, []labels.Finding{{
		Path: "items[0].spec.nodeSelector[beta.kubernetes.io/os]", Key: "beta.kubernetes.io/os", Replacement: "kubernetes.io/os", Reason: labels.ReasonReplaceable,
		Problem: "beta.kubernetes.io/os is deprecated since v1.14", Remedy: `use "kubernetes.io/os" instead`,
		Message: `beta.kubernetes.io/os is deprecated since v1.14; use "kubernetes.io/os" instead`,
	}}, labels.Scan(list("v1", "PodList", pod)))
	assert.Len(t, labels.Scan(list("apps/v1", "DeploymentList", map[string]any{"spec": map[string]any{"template": pod}})), 1)
	assert.Empty(t, labels.Scan(list("example.com/v1", "PodList", pod)))
	assert.Equal(t, labels.ReasonUnreadable, labels.Scan(list("v1", "List", pod))[0].Reason)
}
