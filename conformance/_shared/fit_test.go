package conformance

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-base/featuregate"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/release"
)

var schedulerGates = []string{
	"NodeDeclaredFeatures", "TaintTolerationComparisonOperators", "InterPodAffinityHostnameFastPath", "MatchLabelKeysInPodTopologySpread",
	"VolumeLimitScaling", "DRAExtendedResource", "DRAOptionalNodeOperations", "DRANodeAllocatableResources", "PodLevelResources",
	"InPlacePodLevelResourcesVerticalScaling", "InPlacePodVerticalScalingSchedulerPreemption",
}

func unstructuredOf(obj runtime.Object) runtime.Object {
	return &unstructured.Unstructured{Object: *as[object](obj)}
}

func identity(obj runtime.Object) string {
	return fmt.Sprintf("%T %s", obj, obj.(metav1.Object).GetNamespace()+"/"+obj.(metav1.Object).GetName())
}

// clusterOf reaches these objects from another world, by updates and deletions
// in a random order. On the way it forks, and spoils the side that it leaves.
func (d dice) clusterOf(t *testing.T, gates release.FeatureGate, objects []runtime.Object) *fit.Cluster {
	t.Helper()
	cluster, err := fit.NewCluster(fit.Options{Release: target, Gates: gates})
	require.NoError(t, err)
	earlier, wanted := storedAll(d.world()), map[string]bool{}
	var steps []func(*fit.Cluster) error
	for _, obj := range objects {
		wanted[identity(obj)] = true
		given := pick(d, obj, unstructuredOf(obj))
		steps = append(steps, func(c *fit.Cluster) error { return c.Upsert(given) })
	}
	for _, obj := range earlier {
		require.NoError(t, cluster.Upsert(obj))
		if !wanted[identity(obj)] {
			steps = append(steps, func(c *fit.Cluster) error { return c.Delete(obj) })
		}
	}
	d.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for _, step := range steps {
		if d.oneIn(15) {
			left := cluster.Fork()
			if d.oneIn(2) {
				left, cluster = cluster, left
			}
			for range 10 {
				require.NoError(t, pick(d, left.Upsert, left.Delete)(pick(d, earlier...)))
			}
		}
		require.NoError(t, step(cluster))
	}
	return cluster
}

// checksAnswering returns the names of one component's checks that give an answer.
func checksAnswering(verdict fit.Verdict, by fit.Component, answer fit.Answer) sets.Set[string] {
	names := sets.Set[string]{}
	for _, reason := range verdict.Reasons {
		if reason.By == by && reason.Answer == answer {
			names.Insert(reason.Check)
		}
	}
	return names
}

// undecidedPlugins are those whose answer a verdict leaves open. An object that
// a claim lacks is reported once, and stands for all four volume plugins.
func undecidedPlugins(verdict fit.Verdict) sets.Set[string] {
	undecided := checksAnswering(verdict, fit.Scheduler, fit.Unknown)
	if slices.ContainsFunc(verdict.Reasons, func(r fit.Reason) bool {
		return r.Check == "VolumeBinding" && strings.HasSuffix(r.Summary, "was not given")
	}) {
		undecided.Insert("VolumeZone", "VolumeRestrictions", "NodeVolumeLimits")
	}
	return undecided
}

// disagreement compares a verdict with the plugins' refusals, and is empty if they agree.
func disagreement(verdict fit.Verdict, theirs map[string]*fwk.Status, excused sets.Set[string]) string {
	refusing := checksAnswering(verdict, fit.Scheduler, fit.No)
	for name := range refusing.Difference(excused) {
		if theirs[name] == nil {
			return name + " does not refuse"
		}
	}
	for name, status := range theirs {
		some := func(helps bool) bool {
			return slices.ContainsFunc(verdict.Reasons, func(r fit.Reason) bool { return r.Check == name && r.Answer == fit.No && r.RemovingPodsHelps == helps })
		}
		switch {
		case excused.Has(name) || undecidedPlugins(verdict).Has(name):
		case status.Code() == fwk.Error && name == "NodeVolumeLimits" && refusing.Has("VolumeBinding"):
			// It fails on an ephemeral volume's foreign claim, which VolumeBinding refuses.
		case status.Code() == fwk.Error || !refusing.Has(name):
			return name + " refuses: " + status.Message()
		case status.Code() == fwk.UnschedulableAndUnresolvable && !some(false):
			return "for " + name + ", removing pods does not help"
		case status.Code() == fwk.Unschedulable && !some(true) && name != "NodeVolumeLimits":
			// That plugin hopes for preemption even where the limit is 0, or the driver is missing.
			return "for " + name + ", removing pods helps"
		}
	}
	return ""
}

func TestSchedulerAgrees(t *testing.T) {
	defer resetGates()
	d := newDice(20)
	decided, fits, refusals, filters := 0, 0, map[string]int{}, sets.Set[string]{}
	for round := range 90 {
		overrides, gate := d.validGates(schedulerGates...)
		objects := storedAll(d.world())
		oracle := newRealScheduler(t, objects)
		filters.Insert(oracle.plugins...)

		// Every sixth cluster lacks objects that the scheduler has. Its answers must be right or Unknown.
		given, excused := objects, sets.Set[string]{}
		withholds := round%6 == 5
		if withholds {
			given = slices.DeleteFunc(slices.Clone(objects), func(obj runtime.Object) bool {
				return slices.Contains([]string{"Namespace", "PersistentVolume", "PersistentVolumeClaim", "StorageClass", "ResourceClaim", "ResourceSlice"},
					obj.GetObjectKind().GroupVersionKind().Kind) && d.oneIn(3)
			})
			// The volumes of other pods, and free ones, cannot be known to be missing.
			excused.Insert("NodeVolumeLimits", "VolumeBinding")
		}
		cluster := d.clusterOf(t, pick(d, release.FeatureGate(release.Gates(target, overrides)), release.Adapt(gate)), given)

		for range 80 {
			pod := stored(d.arrivingPod()).(*corev1.Pod)
			asked := cluster
			if d.oneIn(4) {
				// A pod never competes with itself.
				self := pod.DeepCopy()
				self.Spec.NodeName, asked = d.nodeName(), cluster.Fork()
				require.NoError(t, asked.Upsert(self))
			}
			survey, err := asked.Survey(inference.FromPod(pod))
			require.NoError(t, err)
			answers := map[fit.Answer][]string{fit.Yes: {}, fit.No: {}, fit.Unknown: {}}
			for node, theirs := range oracle.refusals(t, pod) {
				verdict := survey.Verdict(node)
				if problem := disagreement(verdict, theirs, excused); problem != "" {
					t.Fatalf("round %d, %v: on %s %s\nours: %v\npod: %s\nworld: %s", round, overrides, node, problem, verdict, toJSON(pod), saved(t, objects))
				}
				answers[verdict.Answer] = append(answers[verdict.Answer], node)
				if undecidedPlugins(verdict).Len() > 0 {
					require.True(t, withholds || mayBeUndecided(pod), "%v\n%s", verdict, toJSON(pod))
				} else if !withholds {
					decided++
				}
				if verdict.Answer == fit.Yes {
					fits++
				}
				for name := range checksAnswering(verdict, fit.Scheduler, fit.No) {
					refusals[name]++
				}
			}
			for answer, nodes := range answers {
				require.ElementsMatch(t, nodes, survey.Nodes(answer), "the survey's %s differs from its verdicts for %s", answer, toJSON(pod))
			}
		}
		oracle.stop()
	}

	t.Logf("%d pairs were decided by every check, and %d fit; refusals: %v", decided, fits, refusals)
	require.GreaterOrEqual(t, decided, 50_000)
	require.Greater(t, fits, 2000)
	for name := range filters.Delete("DeferredPodScheduling") { // TestDeferredResizeIsUnknown has it.
		require.Greater(t, refusals[name], 20, "the default profile has %s, which we lack or which seldom refused", name)
	}
}

// mayBeUndecided is false for an ordinary pod.
func mayBeUndecided(pod *corev1.Pod) bool {
	_, wantsGPU := peerTotals(&corev1.Pod{Spec: pod.Spec}, defaultGates).Requests["example.com/gpu"]
	return wantsGPU || len(pod.Spec.ResourceClaims) > 0 ||
		slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}

// saved writes the input of a failure to a file, and returns its name.
func saved(t *testing.T, value any) string {
	t.Helper()
	file, err := os.CreateTemp("", "conformance-*.json")
	require.NoError(t, err)
	_, err = file.Write(toJSON(value))
	require.NoError(t, errors.Join(err, file.Close()))
	return file.Name()
}

func TestDeferredResizeIsUnknown(t *testing.T) {
	defer resetGates()
	const gateName, plugin = "InPlacePodVerticalScalingSchedulerPreemption", "DeferredPodScheduling"
	overrides := map[string]bool{}
	if _, exists := allGates()[gateName]; exists {
		overrides[gateName] = true
	}
	_, err := useGates(overrides)
	require.NoError(t, err)
	node := stored(newDice(21).node("node")).(*corev1.Node)
	oracle := newRealScheduler(t, []runtime.Object{node})
	defer oracle.stop()

	pod := fixture.UsualPod()
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonDeferred}}
	verdict, err := fit.CheckNode(fit.Options{Release: target, Gates: release.Gates(target, overrides)}, inference.FromPod(pod), node, nil)
	require.NoError(t, err)
	require.Equal(t, slices.Contains(oracle.plugins, plugin), undecidedPlugins(verdict).Has(plugin))
}

// TestGeneratedFitReplay records the plugins' answers in two worlds, for the root module to replay on the oldest k8s.io/api.
func TestGeneratedFitReplay(t *testing.T) {
	defer resetGates()
	d := newDice(22)
	var lines []byte
	for _, on := range []bool{false, true} {
		overrides := map[string]bool{}
		for _, name := range schedulerGates {
			if _, exists := allGates()[featuregate.Feature(name)]; exists && on {
				overrides[name] = true
			}
		}
		_, err := useGates(overrides)
		require.NoError(t, err)
		objects := storedAll(d.world())
		oracle := newRealScheduler(t, objects)
		lines = append(append(lines, toJSON(object{"gates": overrides, "objects": withoutBlanks(objects)})...), '\n')

		// A pod is kept if it shows a refusal that few before it did.
		seen := map[string]int{}
		for range 1500 {
			pod := stored(d.arrivingPod()).(*corev1.Pod)
			refusing, topics := map[string][]string{}, sets.Set[string]{}
			for node, statuses := range oracle.refusals(t, pod) {
				refusing[node] = []string{}
				for _, name := range slices.Sorted(maps.Keys(statuses)) {
					refusing[node] = append(refusing[node], name)
					topics.Insert(name + " " + statuses[name].Code().String())
				}
			}
			if !topics.Has("NodeVolumeLimits Error") && slices.ContainsFunc(topics.UnsortedList(), func(topic string) bool { return seen[topic] < 4 }) {
				for topic := range topics {
					seen[topic]++
				}
				lines = append(append(lines, toJSON(object{"pod": withoutBlanks(pod), "refusing": refusing})...), '\n')
			}
		}
		oracle.stop()
	}
	generated(t, "framework/fit/testdata/replay_"+minorVersion+".jsonl", lines)
}

// withoutBlanks drops the members that only make a recorded object longer.
func withoutBlanks(value any) any {
	var prune func(any)
	prune = func(tree any) {
		switch tree := tree.(type) {
		case []any:
			for _, item := range tree {
				prune(item)
			}
		case object:
			for key, member := range tree {
				if prune(member); slices.Contains(strings.Fields("nodeInfo daemonEndpoints terminationMessagePath terminationMessagePolicy imagePullPolicy dnsPolicy enableServiceLinks terminationGracePeriodSeconds"), key) {
					delete(tree, key)
				}
			}
		}
	}
	tree := *as[any](value)
	prune(tree)
	return tree
}
