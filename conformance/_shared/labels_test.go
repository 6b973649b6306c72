package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	nodeapi "k8s.io/kubernetes/pkg/api/node"
	pvapi "k8s.io/kubernetes/pkg/api/persistentvolume"
	podapi "k8s.io/kubernetes/pkg/api/pod"
	storageapi "k8s.io/kubernetes/pkg/api/storage"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/node"
	"k8s.io/kubernetes/pkg/apis/storage"

	"github.com/nodefit/nodefit/labels"
)

const masterRole = "node-role.kubernetes.io/master"

func (d dice) labelKey() string {
	deprecation := pick(d, labels.Deprecations()...)
	if deprecation.Replacement != "" && d.oneIn(3) {
		return deprecation.Replacement
	}
	return pick(d, deprecation.Key, deprecation.Key, "pool")
}

func (d dice) labelMap() object {
	selector := object{}
	for range d.IntN(4) {
		selector[d.labelKey()] = pick(d, "a", "b")
	}
	return selector
}

func (d dice) expressions(values ...string) []any {
	return d.list(3, func(int) any {
		return object{"key": d.labelKey(), "operator": pick(d, "In", "In", "NotIn"), "values": []string{pick(d, values...)}}
	})
}

func (d dice) nodeSelector() object {
	return object{"nodeSelectorTerms": d.list(3, func(int) any { return object{"matchExpressions": d.expressions("a", "b")} })}
}

func (d dice) placedPod() *corev1.Pod {
	return as[corev1.Pod](object{"spec": object{
		"nodeSelector": d.labelMap(),
		"affinity": object{"nodeAffinity": object{
			"requiredDuringSchedulingIgnoredDuringExecution": d.nodeSelector(),
			"preferredDuringSchedulingIgnoredDuringExecution": d.list(2, func(int) any {
				return object{"weight": 1, "preference": object{"matchExpressions": d.expressions("a", "not a value", masterRole)}}
			}),
		}},
		"topologySpreadConstraints": d.list(2, func(int) any { return object{"topologyKey": d.labelKey(), "labelSelector": object{}} }),
	}})
}

// mended gives the warnings of releases before 1.38 the wording that 1.38 has for the master role.
func mended(warnings ...string) []string {
	for i, warning := range warnings {
		if before, found := strings.CutSuffix(warning, `use "node-role.kubernetes.io/control-plane" instead`); found && !target.AtLeast(v138) {
			warnings[i] = before + "deprecated since v1.20; " + warning[len(before):]
		}
	}
	return warnings
}

func TestLabelWarningsAgree(t *testing.T) {
	d := newDice(10)
	path := field.NewPath("selector")
	for range 2000 {
		key := d.labelKey()
		want, wantDeprecated := nodeapi.GetNodeLabelDeprecatedMessage(key)
		got, gotDeprecated := labels.GetNodeLabelDeprecatedMessage(key)
		require.Equal(t, wantDeprecated, gotDeprecated)
		require.Equal(t, mended(want)[0], got)

		class := object{"scheduling": object{"nodeSelector": d.labelMap()}}
		require.ElementsMatch(t, mended(nodeapi.GetWarningsForRuntimeClass(as[node.RuntimeClass](class))...),
			labels.GetWarningsForRuntimeClass(as[nodev1.RuntimeClass](class)))

		selector := object{"matchLabels": d.labelMap(), "matchExpressions": d.expressions("a")}
		require.ElementsMatch(t, mended(nodeapi.GetWarningsForNodeSelector(as[metav1.LabelSelector](selector), path)...),
			labels.GetWarningsForNodeSelector(as[metav1.LabelSelector](selector), path))
		require.Equal(t, mended(nodeapi.GetWarningsForNodeSelectorTerm(*as[core.NodeSelectorTerm](selector), false, path)...),
			labels.GetWarningsForNodeSelectorTerm(*as[corev1.NodeSelectorTerm](selector), path))
	}
}

func TestScanFindsAllThatTheAPIServerWarnsOf(t *testing.T) {
	total := 0
	covers := func(findings []labels.Finding, warnings []string) {
		t.Helper()
		var want, got []string
		for _, warning := range warnings {
			path, _, _ := strings.Cut(warning, ": ")
			want = append(want, path)
		}
		for _, finding := range findings {
			// The API server writes the paths into two maps in its own way.
			path := strings.Replace(finding.Path, "matchLabels["+finding.Key+"]", "matchLabels."+finding.Key, 1)
			got = append(got, strings.Replace(path, "scheduling.nodeSelector["+finding.Key+"]", "scheduling.nodeSelector", 1))
		}
		require.ElementsMatch(t, want, got)
		total += len(slices.Compact(want))
	}
	d := newDice(11)
	for range 2000 {
		pod := d.placedPod()
		covers(labels.Scan(pod), podapi.GetWarningsForPod(t.Context(), internalPod(t, pod), nil))

		volume := object{"spec": object{"nodeAffinity": object{"required": d.nodeSelector()}, "csi": pick(d, nil, object{})}}
		covers(labels.Scan(as[corev1.PersistentVolume](volume)), pvapi.GetWarningsForPersistentVolume(as[core.PersistentVolume](volume)))

		class := object{
			"allowedTopologies": d.list(2, func(int) any { return object{"matchLabelExpressions": d.expressions("a")} }),
			"nodeTopology":      object{"matchLabels": d.labelMap(), "matchExpressions": d.expressions("a")},
			"scheduling":        object{"nodeSelector": d.labelMap()},
		}
		covers(labels.Scan(as[storagev1.StorageClass](class)), storageapi.GetWarningsForStorageClass(as[storage.StorageClass](class)))
		covers(labels.Scan(as[storagev1.CSIStorageCapacity](class)), storageapi.GetWarningsForCSIStorageCapacity(as[storage.CSIStorageCapacity](class)))
		covers(labels.Scan(as[nodev1.RuntimeClass](class)), nodeapi.GetWarningsForRuntimeClass(as[node.RuntimeClass](class)))
	}
	require.Greater(t, total, 10000)
}

// The scheduler's own matcher judges that a migration keeps the same nodes.
func TestMigrateKeepsTheSameNodes(t *testing.T) {
	d := newDice(12)
	matches := 0
	for range 3000 {
		pod := d.placedPod()
		migrated, _, err := labels.Migrate(pod)
		require.NoError(t, err)
		before, after := nodeaffinity.GetRequiredNodeAffinity(pod), nodeaffinity.GetRequiredNodeAffinity(migrated)
		for range 20 {
			candidate := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"pool": "a"}}}
			for _, deprecation := range labels.Deprecations() {
				if value := pick(d, "a", "a", "b", ""); value != "" {
					candidate.Labels[deprecation.Key], candidate.Labels[deprecation.Replacement] = value, value
				}
			}
			want, _ := before.Match(candidate)
			got, _ := after.Match(candidate)
			require.Equal(t, want, got)
			if want {
				matches++
			}
		}
	}
	require.Greater(t, matches, 1000)
}
