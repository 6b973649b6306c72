package conformance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-base/featuregate"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	ndffeatures "k8s.io/component-helpers/nodedeclaredfeatures/features"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

var (
	fw          = framework.Default()
	peerVersion = utilversion.MustParse(minorVersion + ".1")
)

func peerInfo(pod *corev1.Pod) *ndf.PodInfo {
	return &ndf.PodInfo{Spec: &pod.Spec, Status: &pod.Status}
}

func peerScheduling(t *testing.T, pod *corev1.Pod) []string {
	t.Helper()
	set, err := peer.InferForPodScheduling(peerInfo(pod), peerVersion)
	require.NoError(t, err)
	return matching.NewSet(peerNames(set)...).Names()
}

func peerUpdate(t *testing.T, oldPod, newPod *corev1.Pod) []string {
	t.Helper()
	set, err := peer.InferForPodUpdate(peerInfo(oldPod), peerInfo(newPod), peerVersion)
	require.NoError(t, err)
	return matching.NewSet(peerNames(set)...).Names()
}

// peerDiscover does what the kubelet does around the library's discovery.
func peerDiscover(gate featuregate.FeatureGate, cpuManagerPolicy string, runtime map[features.Capability]bool) []string {
	if !gate.Enabled("NodeDeclaredFeatures") {
		return []string{}
	}
	cfg := as[ndf.NodeConfiguration](object{"StaticConfig": object{"CPUManagerPolicy": cpuManagerPolicy}, "RuntimeFeatures": runtime})
	cfg.FeatureGates, cfg.Version = release.Adapt(gate), peerVersion
	return append([]string{}, peer.DiscoverNodeFeatures(cfg)...)
}

func catalogue() []features.Descriptor {
	return slices.DeleteFunc(features.Builtin(), func(d features.Descriptor) bool { return !d.AppliesTo(target) })
}

func featureNames() (names []string) {
	for _, d := range catalogue() {
		names = append(names, d.Name)
	}
	return names
}

func featureGates() []string {
	return append(featureNames(), "NodeDeclaredFeatures", "DRANodeAllocatableResources", "InPlacePodVerticalScalingExclusiveCPUs", "AllAlpha", "AllBeta")
}

func TestCatalogueAgrees(t *testing.T) {
	var theirs []string
	for _, feature := range ndffeatures.AllFeatures {
		theirs = append(theirs, feature.Name())
	}
	require.ElementsMatch(t, theirs, featureNames())
	require.Empty(t, fw.FeaturesNeedingJSON(target).Names(), "this build has every field of its own release")
}

func TestDiscoveryAgrees(t *testing.T) {
	defer resetGates()
	d := newDice(2)
	declared := map[string]bool{}
	for range 2000 {
		overrides, gate := d.validGates(featureGates()...)
		cfg := features.NodeConfiguration{Version: target, Runtime: map[features.Capability]bool{}}
		cfg.StaticConfig.CPUManagerPolicy = pick(d, "none", "static")
		for _, descriptor := range features.Builtin() {
			for _, capability := range descriptor.Runtime {
				if !d.oneIn(3) {
					cfg.Runtime[capability] = !d.oneIn(3)
				}
			}
		}
		want := peerDiscover(gate, cfg.StaticConfig.CPUManagerPolicy, cfg.Runtime)
		// The real gate panics on a name that it lacks, which would be an error here.
		for _, cfg.FeatureGates = range []release.FeatureGate{release.Gates(target, overrides), release.Adapt(gate)} {
			got, err := fw.DiscoverNodeFeatures(cfg)
			require.NoError(t, err)
			require.Equal(t, want, got, "%v %+v", overrides, cfg.Runtime)
		}
		for _, name := range want {
			declared[name] = true
		}
	}
	require.Len(t, declared, len(catalogue()), "some feature was never declared")
}

func TestInferenceAgrees(t *testing.T) {
	d := newDice(3)
	scheduling, updates := map[string]int{}, map[string]int{}
	for range 20000 {
		before := d.pod()
		after := d.updated(before)
		oldPod, newPod := as[corev1.Pod](before), as[corev1.Pod](after)
		wantScheduling, wantUpdate := peerScheduling(t, newPod), peerUpdate(t, oldPod, newPod)

		oldJSON, err := inference.FromJSON(toJSON(before))
		require.NoError(t, err)
		newJSON, err := inference.FromJSON(toJSON(after))
		require.NoError(t, err)
		for _, u := range []inference.Update{{Old: inference.FromPod(oldPod), New: inference.FromPod(newPod)}, {Old: oldJSON, New: newJSON}} {
			gotScheduling, err := fw.InferForPodScheduling(u.New, target)
			require.NoError(t, err)
			gotUpdate, err := fw.InferForPodUpdate(u.Old, u.New, target)
			require.NoError(t, err)
			if !slices.Equal(wantScheduling, gotScheduling.Names()) || !slices.Equal(wantUpdate, gotUpdate.Names()) {
				t.Fatalf("got %v and %v, want %v and %v\n%s\n%s", gotScheduling, gotUpdate, wantScheduling, wantUpdate, toJSON(before), toJSON(after))
			}
		}
		for _, name := range wantScheduling {
			scheduling[name]++
		}
		for _, name := range wantUpdate {
			updates[name]++
		}
	}
	for _, descriptor := range catalogue() {
		require.Equal(t, !descriptor.Scheduling.IsZero(), scheduling[descriptor.Name] > 0, "the scheduling rule of %s", descriptor.Name)
		require.True(t, descriptor.Update.IsZero() || updates[descriptor.Name] > 0, "the update rule of %s never fired", descriptor.Name)
	}
}

func TestMatchingAgrees(t *testing.T) {
	d := newDice(4)
	some := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(string) bool { return d.oneIn(2) })
	}
	for range 5000 {
		required, node := some(some(featureNames())), fixture.Node("node", some(append(featureNames(), "Zebra"))...)
		want, err := peerMatch(required, node)
		require.NoError(t, err)
		got, err := fw.MatchNode(matching.NewSet(required...), node)
		require.NoError(t, err)
		require.Equal(t, want.IsMatch, got.IsMatch())
		require.ElementsMatch(t, want.UnsatisfiedRequirements, got.UnsatisfiedRequirements())
	}
}

func TestDeclaredFeatureValidationAgrees(t *testing.T) {
	summary := func(errs field.ErrorList) (lines []string) {
		for _, err := range errs {
			if strings.Contains(err.Field, "declaredFeatures") {
				lines = append(lines, err.Field+" "+string(err.Type))
			}
		}
		return lines
	}
	d := newDice(5)
	valid := 0
	for range 20000 {
		var names []string
		for range d.IntN(4) {
			name := pick(d, "A", "A", "B", "", strings.Repeat("A", 251))
			for range d.IntN(4) {
				name += pick(d, "a", "a", "Z", "7", "/", "/x", "-", "é", "\n")
			}
			names = append(names, name)
		}
		oldNode := &core.Node{}
		oldNode.Name, oldNode.ResourceVersion = "node", "1"
		node := oldNode.DeepCopy()
		node.Status.DeclaredFeatures = names
		want := summary(corevalidation.ValidateNodeUpdate(node, oldNode))
		require.ElementsMatch(t, want, summary(matching.ValidateDeclaredFeatures(names, nil)), "%q", names)
		if len(want) == 0 {
			valid++
		}
	}
	require.InDelta(t, 10000, valid, 8000)
}

// TestGeneratedReplay writes the cases with which the root module shows that a
// build on the oldest k8s.io/api gives this release's answers.
func TestGeneratedReplay(t *testing.T) {
	defer resetGates()
	const casesForEach = 3
	d := newDice(6)
	seen := map[string]int{}
	var lines []byte
	for range 3000 {
		before := d.pod()
		after := d.updated(before)
		overrides, gate := d.validGates(accountingGates...)
		scheduling, updates := peerScheduling(t, as[corev1.Pod](after)), peerUpdate(t, as[corev1.Pod](before), as[corev1.Pod](after))
		totals := peerTotals(as[corev1.Pod](after), gate)

		topics := []string{"any"}
		for _, name := range scheduling {
			topics = append(topics, "scheduling "+name)
		}
		for _, name := range updates {
			topics = append(topics, "update "+name)
		}
		if string(toJSON(totals)) != string(toJSON(peerTotals(withoutClaims(after), gate))) {
			topics = append(topics, "DRA amounts")
		}
		if size := len(toJSON(after)); size > 1500 || !slices.ContainsFunc(topics, func(topic string) bool { return seen[topic] < casesForEach }) {
			continue
		}
		for _, topic := range topics {
			seen[topic]++
		}
		line, err := json.Marshal(object{"old": before, "new": after, "scheduling": scheduling, "update": updates, "gates": overrides, "totals": object{"requests": inDigits(totals.Requests), "limits": inDigits(totals.Limits)}})
		require.NoError(t, err)
		lines = append(append(lines, line...), '\n')
	}
	generated(t, "framework/testdata/replay_"+minorVersion+".jsonl", lines)
}

// inDigits avoids binary suffixes, with which a sum beyond 8Ei would not parse back.
func inDigits(list corev1.ResourceList) map[corev1.ResourceName]string {
	written := map[corev1.ResourceName]string{}
	for name, amount := range list {
		written[name] = amount.AsDec().String()
	}
	return written
}

func withoutClaims(pod object) *corev1.Pod {
	pod = *as[object](pod)
	delete(pod["status"].(object), "nodeAllocatableResourceClaimStatuses")
	delete(pod["status"].(object), "extraNodeAllocatableResources")
	return as[corev1.Pod](pod)
}

// This module is built with its own release's k8s.io/api, so it sees that release and no later one.
func TestCheckBuildKnowsWhatThisBuildSees(t *testing.T) {
	for _, v := range release.Known() {
		err := framework.Default().CheckBuild(v)
		require.Equal(t, target.AtLeast(v), err == nil, "%s: %v", v, err)
	}
}
