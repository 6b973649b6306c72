package framework_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

var v = release.MustParse

func parsePod(t *testing.T, pod string) inference.PodInfo {
	t.Helper()
	info, err := inference.FromJSON([]byte(pod))
	require.NoError(t, err)
	return info
}

func always(name string) features.Descriptor {
	return features.Descriptor{Name: name, Doc: "Doc.", Scheduling: inference.When("spec", func(inference.PodInfo) bool { return true })}
}

func errOf[T any](_ T, err error) error { return err }

func TestBadArgumentsAreErrors(t *testing.T) {
	fw, pod, none := framework.Default(), inference.FromPod(fixture.UsualPod()), inference.FromPod(nil)
	var nilFramework *framework.Framework
	for i, err := range []error{
		errOf(fw.DiscoverNodeFeatures(features.NodeConfiguration{})),
		errOf(fw.ExplainNode(matching.Set{}, features.NodeConfiguration{})),
		errOf(fw.InferForPodScheduling(none, v("1.37"))),
		errOf(fw.InferForPodScheduling(pod, release.Version{})),
		errOf(fw.InferForPodUpdate(none, pod, v("1.37"))),
		errOf(fw.InferForPodUpdate(pod, none, v("1.34"))),
		errOf(fw.ExplainPod(none, v("1.37"))),
		errOf(fw.ExplainUpdate(pod, pod, release.Version{})),
		errOf(fw.MatchNode(matching.Set{}, nil)),
		fw.FillNode(nil, features.NodeConfiguration{Version: v("1.37")}),
		errOf(nilFramework.InferForPodScheduling(pod, v("1.37"))),
		nilFramework.Register(always("A")),
	} {
		assert.Error(t, err, "call %d", i)
	}
}

func TestRegisterIsAllOrNothing(t *testing.T) {
	var fw framework.Framework
	given := []features.Descriptor{always("B"), always("A")}
	given[0].Gates = []string{"Gate"}
	require.NoError(t, fw.Register(given...))
	assert.Equal(t, "B", given[0].Name, "the caller's slice was sorted")
	given[0].Gates[0] = "Changed"
	clear(fw.Descriptors()[1].Gates)
	b, _ := fw.Lookup("B")
	assert.Equal(t, []string{"Gate"}, b.Gates)

	for _, bad := range []features.Descriptor{always("A"), always("C"), always("not valid"), {Name: "Undocumented"}} {
		require.ErrorContains(t, fw.Register(always("C"), bad), bad.Name)
		_, registered := fw.Lookup("C")
		assert.False(t, registered)
	}
	assert.Error(t, errOf(framework.New(always("A"), always("A"))))
}

func TestRangeOfReleases(t *testing.T) {
	bounded, future := always("Bounded"), always("Future")
	bounded.Since, bounded.MaxVersion, future.Since = v("1.36"), v("1.37"), v("1.40")
	fw, err := framework.New(bounded, future, always("Always"))
	require.NoError(t, err)
	for version, want := range map[string]string{
		"1.34": "[]", "1.35": "[Always]", "1.36.0-rc.0": "[Always Bounded]", "1.37.9": "[Always Bounded]", "1.39": "[Always]", "1.40": "[Always Future]",
	} {
		declared, err := fw.DiscoverNodeFeatures(features.NodeConfiguration{
			Version: v(version), FeatureGates: release.Gates(v(version), map[string]bool{"NodeDeclaredFeatures": true}),
		})
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(declared), version)
		required, err := fw.InferForPodScheduling(inference.FromPod(&corev1.Pod{}), v(version))
		require.NoError(t, err)
		assert.Equal(t, want, required.String(), version)
	}
}

// switchableOnly panics like component-base's gate, and on locked gates too.
type switchableOnly struct{ release.Version }

func (g switchableOnly) Enabled(name string) bool {
	if gate, known := release.LookupGate(g.Version, name); !known || gate.Locked {
		panic("not switchable: " + name)
	}
	return true
}

type panicking struct{}

func (panicking) Enabled(string) bool { panic("no such gate") }

func TestAsksOnlyAboutSwitchableGates(t *testing.T) {
	fw := framework.Default()
	var all []string
	for _, d := range fw.Descriptors() {
		all = append(all, d.Name)
	}
	for _, version := range append(release.Known(), v("1.34")) {
		cfg := features.NodeConfiguration{Version: version, FeatureGates: switchableOnly{version}}
		require.NoError(t, errOf(fw.DiscoverNodeFeatures(cfg)))
		require.NoError(t, errOf(fw.ExplainNode(matching.NewSet(all...), cfg)))
	}
	assert.ErrorContains(t, errOf(fw.DiscoverNodeFeatures(features.NodeConfiguration{Version: v("1.37"), FeatureGates: panicking{}})), "no such gate")

	// A later release may have removed a gate that is switchable in the tables.
	declared, err := fw.DiscoverNodeFeatures(features.NodeConfiguration{Version: v("1.45"), FeatureGates: panicking{}})
	require.NoError(t, err)
	assert.Len(t, declared, 6)
}

func TestPanickingRuleIsAnError(t *testing.T) {
	d := always("Broken")
	d.Scheduling = inference.When("spec", func(pod inference.PodInfo) bool { return pod.Spec.Containers[9].TTY })
	fw, err := framework.New(always("A"), d)
	require.NoError(t, err)
	pod := inference.FromPod(fixture.UsualPod())
	assert.ErrorContains(t, errOf(fw.InferForPodScheduling(pod, v("1.37"))), "Broken")
	assert.ErrorContains(t, errOf(fw.ExplainUpdate(pod, pod, v("1.38"))), "Broken")
}

func TestUpdates(t *testing.T) {
	const one, thousandMilli, two = `{"requests": {"cpu": "1"}}`, `{"requests": {"cpu": "1000m"}}`, `{"requests": {"cpu": "2"}}`
	named := func(name, resources string) string { return `{"name": "` + name + `", "resources": ` + resources + `}` }
	inits := func(items string) string { return `"initContainers": [` + items + `]` }
	memory := func(limit string) string {
		return `"volumes": [{"name": "v", "emptyDir": {"medium": "Memory"` + limit + `}}]`
	}
	for _, tc := range []struct{ name, version, before, after, want string }{
		{"init container resized", "1.37", inits(named("a", one)), inits(named("a", two)), "InPlacePodVerticalScalingInitContainers (spec.initContainers[0].resources)"},
		{"init container removed", "1.37", inits(named("a", one) + "," + named("b", two)), inits(named("b", two)), "nothing"},
		{"init containers reordered", "1.37", inits(named("a", one) + "," + named("b", two)), inits(named("b", two) + "," + named("a", one)), "nothing"},
		{"quantity respelled", "1.37", inits(named("a", one)), inits(named("a", thousandMilli)), "nothing"},
		{"nil becomes empty", "1.37", inits(named("a", "{}")), inits(named("a", `{"limits": {}}`)), "nothing"},
		{"volume changes type", "1.37", `"volumes": [{"name": "v", "configMap": {}}]`, memory(`, "sizeLimit": "1Gi"`), "nothing"},
		{"limit added in 1.37", "1.37", memory(""), memory(`, "sizeLimit": "1Gi"`), "nothing"},
		{"limit added in 1.38", "1.38", memory(""), memory(`, "sizeLimit": "1Gi"`), "InPlacePodVerticalScalingMemoryBackedVolumes (spec.volumes[0].emptyDir.sizeLimit)"},
		{"newly needed in 1.37", "1.37", `"hostNetwork": true`, `"hostNetwork": true, "hostUsers": false`, "nothing"},
		{"newly needed in 1.38", "1.38", `"hostNetwork": true`, `"hostNetwork": true, "hostUsers": false`, "UserNamespacesHostNetworkSupport (spec.hostUsers)"},
	} {
		got, err := framework.Default().ExplainUpdate(parsePod(t, `{"spec": {`+tc.before+`}}`), parsePod(t, `{"spec": {`+tc.after+`}}`), v(tc.version))
		require.NoError(t, err)
		assert.Equal(t, tc.want, fmt.Sprint(got), tc.name)
	}
}

func TestSetsMeanTheSameInEveryFramework(t *testing.T) {
	ours, err := framework.New(always("A"))
	require.NoError(t, err)
	required, err := ours.InferForPodScheduling(inference.FromPod(&corev1.Pod{}), v("1.37"))
	require.NoError(t, err)
	result, err := framework.Default().MatchNode(required, fixture.Node("node", "Z", "Z", "A"))
	require.NoError(t, err)
	assert.True(t, result.IsMatch())
	assert.Equal(t, []string{"A"}, ours.MatchSet(required, matching.NewSet(features.CgroupNamespacesSupport)).UnsatisfiedRequirements())
}

func TestFeaturesNeedingJSON(t *testing.T) {
	fw := framework.Default()
	assert.Empty(t, fw.FeaturesNeedingJSON(v("1.36")).Names())
	assert.Equal(t, "[VolumeBindMountOptions]", fw.FeaturesNeedingJSON(v("1.37")).String())
	assert.Equal(t, "[CgroupNamespacesSupport CgroupOptions DRAExtraNodeAllocatableResources NetworkIsolatedPods VolumeBindMountOptions]",
		fw.FeaturesNeedingJSON(v("1.38")).String())
}

func TestHotPathsAllocateNothing(t *testing.T) {
	fw, pod, resized := framework.Default(), fixture.UsualPod(), fixture.UsualPod()
	resized.Spec.Containers[0].Resources.Requests = fixture.Amounts("cpu", "500m", "memory", "256Mi")
	required, node := matching.NewSet("A", "B"), fixture.Node("node", "A")
	for _, version := range release.Known() {
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			_, _ = fw.InferForPodScheduling(inference.FromPod(pod), version)
			_, _ = fw.InferForPodUpdate(inference.FromPod(pod), inference.FromPod(resized), version)
			_, _ = fw.MatchNode(required, node)
		}), version)
	}
}

// Run it with -race.
func TestConcurrentUse(t *testing.T) {
	const rounds = 200
	fw, index := framework.Default(), matching.NewIndex()
	pod := parsePod(t, `{"spec": {"podNetwork": "Isolated"}}`)
	typed := fixture.UsualPod()
	typed.Spec.Containers[0].Resources.Requests = fixture.Amounts("memory", "1.5Gi")
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range rounds / 4 {
				name := fmt.Sprintf("W%dN%d", worker, i)
				assert.NoError(t, fw.Register(always(name)))
				required, err := fw.InferForPodScheduling(pod, v("1.38"))
				assert.NoError(t, err)
				assert.True(t, required.Has(name) && required.Has(features.NetworkIsolatedPods))

				node := fixture.Node(name, required.Names()...)
				result, err := fw.MatchNode(required, node)
				assert.True(t, err == nil && result.IsMatch())
				index.Upsert(node)
				assert.Contains(t, slices.Collect(index.Nodes(required)), name)
				assert.Positive(t, index.Summarize(required).Matching)
				index.Delete(name)
				assert.Len(t, podutil.PodRequests(typed), 2)
			}
		})
	}
	group.Wait()
	assert.Len(t, fw.Descriptors(), rounds+len(features.Builtin()))
	assert.Zero(t, index.Len())
}

func FuzzPodJSON(f *testing.F) {
	usual, err := json.Marshal(fixture.PodOf(1))
	require.NoError(f, err)
	f.Add(usual)
	f.Add([]byte(`{"spec":{"podNetwork":"Isolated","containers":[{"hostCgroupNamespace":true,"volumeMounts":[{"bindMountOptions":["a"]}]}]}}`))
	f.Add([]byte(`{"spec":{"overhead":{"cpu":"1e99"},"resources":{"limits":{"pids":1}}},"status":{"extraNodeAllocatableResources":[{"requests":{"cpu":"1e-99"}}]}}`))
	f.Add([]byte(`{"spec":{},"status":{"nodeAllocatableResourceClaimStatuses":[{"containers":["a"],"overhead":[{"name":"cpu","perContainer":"8Ei"}]}]}}`))
	fw := framework.Default()
	f.Fuzz(func(t *testing.T, data []byte) {
		pod, err := inference.FromJSON(data)
		if err != nil {
			return
		}
		for _, version := range release.Known() {
			required, err := fw.InferForPodScheduling(pod, version)
			require.NoError(t, err)
			explained, err := fw.ExplainPod(pod, version)
			require.NoError(t, err)
			require.Len(t, explained, required.Len())
			require.NoError(t, errOf(fw.InferForPodUpdate(inference.FromPod(fixture.PodOf(1)), pod, version)))
			_, _ = podutil.NewAccounting(version, switchableOnly{version}).FromJSON(data) // it may refuse, and must not panic
		}
	})
}

func TestCheckBuild(t *testing.T) {
	fw := framework.Default()
	assert.NoError(t, fw.CheckBuild(release.MustParse("1.35")))
	for version, want := range map[string]string{"1.36": "older than Kubernetes 1.36", "1.37": "[VolumeBindMountOptions]", "1.38": "k8s.io/api v0.38"} {
		assert.ErrorContains(t, fw.CheckBuild(release.MustParse(version)), want)
	}
	assert.ErrorContains(t, new(framework.Framework).CheckBuild(release.MustParse("1.99")), "upgrade nodefit")
	assert.Error(t, fw.CheckBuild(release.Version{}))
}
