package conformance

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	ndffeatures "k8s.io/component-helpers/nodedeclaredfeatures/features"
	resourcehelper "k8s.io/component-helpers/resource"
	configscheme "k8s.io/kubernetes/pkg/kubelet/apis/config/scheme"
	"k8s.io/kubernetes/pkg/kubelet/apis/config/validation"
	"k8s.io/kubernetes/pkg/kubelet/kubeletconfig/util/codec"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
)

// compare times both sides of one operation in alternating batches, so that a
// busy machine slows both alike, and reports medians. A nil peer has no such operation.
func compare(b *testing.B, name string, ours, theirs func()) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		timeOurs, timeTheirs := batchTimer(ours), batchTimer(theirs)
		var ourTimes, theirTimes, ratios []float64
		for b.Loop() {
			our, their := timeOurs(), timeTheirs()
			ourTimes, theirTimes, ratios = append(ourTimes, our), append(theirTimes, their), append(ratios, their/our)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(ourTimes), "nodefit-ns")
		b.ReportMetric(testing.AllocsPerRun(10, ours), "nodefit-allocs")
		if theirs != nil {
			b.ReportMetric(median(theirTimes), "peer-ns")
			b.ReportMetric(testing.AllocsPerRun(10, theirs), "peer-allocs")
			b.ReportMetric(median(ratios), "ratio")
		}
	})
}

// batchTimer returns a function that runs the operation for a few
// milliseconds, and returns the nanoseconds that one call took.
func batchTimer(operation func()) func() float64 {
	calls := 1
	timeBatch := func() float64 {
		start := time.Now()
		for i := 0; i < calls && operation != nil; i++ {
			operation()
		}
		return float64(time.Since(start)) / float64(calls)
	}
	for operation != nil && timeBatch()*float64(calls) < float64(5*time.Millisecond) {
		calls *= 2
	}
	return timeBatch
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// extraFeature is the peer's form of a feature that a pod needs by its host name.
type extraFeature struct {
	ndf.Feature
	name string
}

func (f extraFeature) Name() string                             { return f.name }
func (f extraFeature) MaxVersion() *utilversion.Version         { return nil }
func (f extraFeature) InferForScheduling(pod *ndf.PodInfo) bool { return pod.Spec.Hostname == f.name }
func (f extraFeature) InferForUpdate(_, _ *ndf.PodInfo) bool    { return false }

// registries returns both frameworks with this release's features, filled up to a total.
func registries(b *testing.B, total int) (ours *framework.Framework, theirs *ndf.Framework, names []string) {
	b.Helper()
	ours, names = framework.Default(), featureNames()
	registry := slices.Clone(ndffeatures.AllFeatures)
	for len(names) < total {
		name := fmt.Sprintf("Vendor/extra%03d", len(names))
		require.NoError(b, ours.Register(features.Descriptor{Name: name, Doc: "Extra.",
			Scheduling: inference.When("spec.hostname", func(pod inference.PodInfo) bool { return pod.Spec.Hostname == name })}))
		registry, names = append(registry, extraFeature{name: name}), append(names, name)
	}
	slices.Sort(names)
	return ours, ndf.New(registry), names
}

var featureCounts = []int{len(featureNames()), 20, 100}

func BenchmarkInfer(b *testing.B) {
	run := func(variant string, total int, pod *corev1.Pod) {
		ours, theirs, _ := registries(b, total)
		resized := pod.DeepCopy()
		resized.Spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("500m")
		oldInfo, newInfo := peerInfo(pod), peerInfo(resized)
		compare(b, "scheduling,"+variant,
			func() { _, _ = ours.InferForPodScheduling(inference.FromPod(pod), target) },
			func() { _, _ = theirs.InferForPodScheduling(oldInfo, peerVersion) })
		compare(b, "update,"+variant,
			func() { _, _ = ours.InferForPodUpdate(inference.FromPod(pod), inference.FromPod(resized), target) },
			func() { _, _ = theirs.InferForPodUpdate(oldInfo, newInfo, peerVersion) })
	}
	for _, total := range featureCounts {
		run(fmt.Sprint("features=", total), total, fixture.UsualPod())
	}
	for _, containers := range []int{100, 1000} {
		run(fmt.Sprint("containers=", containers), 0, fixture.PodOf(containers))
	}
	needy := fixture.UsualPod()
	needy.Spec.Containers[1].RestartPolicyRules = []corev1.ContainerRestartRule{{Action: "RestartAllContainers"}}
	run("needs=1", 0, needy)
}

var counted int

func BenchmarkFleet(b *testing.B) {
	run := func(total, size, profiles int, withMatchNode bool) {
		ours, theirs, names := registries(b, total)
		nodes := fixture.Fleet(size, profiles, names)
		// Half of the nodes lack the first of these.
		wanted := []string{names[1], features.RestartAllContainersOnContainerExits}
		required, peerRequired := matching.NewSet(wanted...), theirs.MustMapSorted(wanted)
		index, mapped := matching.NewIndex(), make([]ndf.FeatureSet, size)
		for i, node := range nodes {
			index.Upsert(node)
			mapped[i] = theirs.TryMap(node.Status.DeclaredFeatures)
		}
		variant := fmt.Sprintf("features=%d,nodes=%d,profiles=%d", total, size, profiles)
		if withMatchNode {
			compare(b, "MatchNode,"+variant, func() {
				for _, node := range nodes {
					if result, _ := ours.MatchNode(required, node); result.IsMatch() {
						counted++
					}
				}
			}, func() {
				for _, node := range nodes {
					if result, _ := theirs.MatchNode(peerRequired, node); result.IsMatch {
						counted++
					}
				}
			})
		}
		compare(b, "Count,"+variant, func() { counted += index.Count(required) }, func() {
			for i := range mapped {
				if fits, _ := peerRequired.IsSubset(mapped[i]); fits {
					counted++
				}
			}
		})
		if total == featureCounts[0] {
			next := 0
			compare(b, "Upsert,"+variant, func() { next++; index.Upsert(nodes[next%size]) }, nil)
		}
	}
	for _, total := range featureCounts {
		run(total, 5000, 16, true)
	}
	run(featureCounts[0], 50000, 16, false)
	run(20, 5000, 5000, false)
}

func BenchmarkRequests(b *testing.B) {
	accounting, opts := podutil.NewAccounting(target, nil), peerOptions(defaultGates)
	for _, containers := range []int{2, 100, 1000} {
		pod := fixture.PodOf(containers)
		compare(b, fmt.Sprint("containers=", containers), func() { accounting.Requests(pod) }, func() { resourcehelper.PodRequests(pod, opts) })
	}
}

func BenchmarkKubeletConfig(b *testing.B) {
	_, codecs, err := configscheme.NewSchemeAndCodecs(serializer.EnableStrict)
	require.NoError(b, err)
	data, err := os.ReadFile("../../kubeletconfig/testdata/kubeadm.yaml")
	require.NoError(b, err)
	compare(b, "kubeadm", func() {
		parsed, err := kubeletconfig.Parse(data)
		require.NoError(b, err)
		require.NoError(b, parsed.Validate(target).Err())
	}, func() {
		decoded, err := codec.DecodeKubeletConfiguration(b.Context(), codecs, data)
		require.NoError(b, err)
		decoded.FailCgroupV1 = false // The real validation reads this machine's cgroup version.
		require.NoError(b, validation.ValidateKubeletConfiguration(decoded, defaultGates))
	})
}

// BenchmarkPredict has no peer. It compares the first machine size of a config with each further one.
func BenchmarkPredict(b *testing.B) {
	data, err := os.ReadFile("../../kubeletconfig/testdata/kubeadm.yaml")
	require.NoError(b, err)
	config, err := kubeletconfig.Parse(data)
	require.NoError(b, err)
	capacity := fixture.Amounts("cpu", "8", "memory", "32Gi", "ephemeral-storage", "100Gi")
	predictor, err := kubelet.NewPredictor(fw, config, target)
	require.NoError(b, err)
	compare(b, "further,first",
		func() { _, _ = predictor.Node("node", capacity) },
		func() { _, _ = kubelet.Predict(fw, config, target, kubeletconfig.OnMachine(capacity)) })
}
