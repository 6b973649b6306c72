package fit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/framework/fit"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

// sized writes the resources of the container "app".
func sized(resources string, more ...string) string {
	return `spec: {containers: [{name: app, resources: {` + resources + `}, ` + strings.Join(more, ",") + `}]}`
}

func atLimits(cpu, memory string) string {
	return sized(`requests: {cpu: "` + cpu + `", memory: ` + memory + `}, limits: {cpu: "` + cpu + `", memory: ` + memory + `}`)
}

func initCPU(amount string, more ...string) string {
	return `spec: {initContainers: [{name: setup, resources: {requests: {cpu: "` + amount + `"}}, ` + strings.Join(more, ",") + `}]}`
}

func podCPU(amount string) string {
	return `spec: {resources: {requests: {cpu: "` + amount + `"}}}`
}

func podAtLimits(cpu, memory string) string {
	return `spec: {resources: {requests: {cpu: "` + cpu + `", memory: ` + memory + `}, limits: {cpu: "` + cpu + `", memory: ` + memory + `}}}`
}

func memoryVolume(size string) string {
	return `spec: {volumes: [{name: scratch, emptyDir: {medium: Memory, sizeLimit: ` + size + `}}]}`
}

const (
	onWindows      = `metadata: {labels: {kubernetes.io/os: windows}}`
	resizesVolumes = `status: {declaredFeatures: [InPlacePodVerticalScalingMemoryBackedVolumes]}`
	kubelet138     = `status: {nodeInfo: {kubeletVersion: v1.38.0}}`
	restartsForCPU = `resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]`
	resizesAll     = `status: {declaredFeatures: [InPlacePodLevelResourcesVerticalScaling, InPlacePodVerticalScalingInitContainers]}`
	kubelet135     = `status: {nodeInfo: {kubeletVersion: v1.35.1}}`
	claimsCPU      = `status: {nodeAllocatableResourceClaimStatuses: [{containers: [app], resources: {cpu: "1"}}]}`
)

var (
	v136 = release.MustParse("1.36")

	volumeResize         = map[string]bool{"InPlacePodVerticalScalingMemoryBackedVolumes": true}
	resizesExclusiveCPUs = &kubeletconfig.Settings{
		CPUManagerPolicy: "static", KubeReserved: map[string]string{"cpu": "1"},
		FeatureGates: map[string]bool{"InPlacePodVerticalScalingExclusiveCPUs": true},
	}
)

// resizeScenario changes the spec of a pod that runs on the node "n".
type resizeScenario struct {
	scenario
	// also has what both the old and the new pod have.
	also, from, to string
}

var resizeScenarios = []resizeScenario{
	{scenario{name: "within the free CPU", objects: objects{podOn("n", "other", cpu("1"))}, want: "Accepted"}, "", cpu("1"), cpu("3")},
	{scenario{name: "beyond the free CPU", objects: objects{podOn("n", "other", cpu("1"))}, want: "Deferred: No NodeResourcesFit", says: "3 of 4 are free"}, "", cpu("1"), cpu("3001m")},
	{scenario{name: "beyond the node", want: "Refused: No PodResizeValidator", says: "6 CPU, and the whole node offers 4"}, "", cpu("1"), cpu("6")},
	{scenario{name: "beyond the node in 1.36", release: v136, want: "Refused: No PodResizeValidator"}, "", cpu("1"), cpu("6")},
	{scenario{name: "beyond the node in 1.35", release: v135, objects: objects{node("n", kubelet135)}, want: "Infeasible: No KubeletResize, No NodeResourcesFit"}, "", cpu("1"), cpu("6")},
	{scenario{name: "a Windows node", objects: objects{node("n", onWindows)}, want: "Refused: No PodResizeValidator"}, "", cpu("1"), cpu("2")},
	{scenario{name: "a Windows pod", want: "Refused: No ResizablePod"}, `spec: {os: {name: windows}}`, cpu("1"), cpu("2")},
	{scenario{name: "a static pod", want: "Refused: No ResizablePod"}, `metadata: {annotations: {kubernetes.io/config.mirror: hash}}`, cpu("1"), cpu("2")},
	{scenario{name: "a status without resources", want: "Refused: No ResizablePod"}, `status: {containerStatuses: [{name: app, state: {running: {}}}]}`, cpu("1"), cpu("2")},
	{scenario{name: "a removed request", want: "Refused: No ResizedFields", says: "cannot remove the memory request"}, "", sized(`requests: {cpu: "1", memory: 1Gi}`), cpu("1")},
	{scenario{name: "another resource", want: "Refused: No ResizedFields"}, "", cpu("1"), sized(`requests: {cpu: "1", ephemeral-storage: 1Gi}`)},
	{scenario{name: "a new policy", want: "Refused: No ResizePolicy"}, "", cpu("1"), sized(`requests: {cpu: "1"}`, restartsForCPU)},
	{scenario{name: "a restart", want: "Accepted; restarts app"}, "", sized(`requests: {cpu: "1"}`, restartsForCPU), sized(`requests: {cpu: "2"}`, restartsForCPU)},
	{scenario{name: "a new image", want: "Accepted; ignores the rest of spec"}, "", cpu("1"), sized(`requests: {cpu: "2"}`, `image: other`)},
	{scenario{name: "another QoS class", want: "Refused: No QOSClass", says: "is BestEffort and would become Burstable"}, "", "", cpu("1")},
	{scenario{name: "a request above its limit", want: "Refused: No ValidResources"}, "", cpu("1"), sized(`requests: {cpu: "2"}, limits: {cpu: "1"}`)},
	{scenario{name: "a pod-level request below its container's", objects: objects{node("n", resizesAll)}, want: "Refused: No ValidResources"}, cpu("2"), podCPU("3"), podCPU("1")},
	{scenario{name: "a LimitRange", objects: objects{object("LimitRange", "l", `spec: {limits: [{type: Container, min: {cpu: "1"}}]}`)}, want: "Refused: No LimitRanger"}, "", cpu("1"), cpu("500m")},
	{scenario{name: "an undeclared feature", want: "Refused: No NodeDeclaredFeatureValidator", says: "InPlacePodVerticalScalingInitContainers"}, "", initCPU("1"), initCPU("2")},
	{scenario{name: "a declared feature", objects: objects{node("n", resizesAll)}, want: "Accepted"}, "", initCPU("1"), initCPU("2")},
	{scenario{name: "CPU from a claim in 1.36", release: v136, gates: map[string]bool{"DRANodeAllocatableResources": true}, want: "Refused: No ResizeWithDevices"}, claimsCPU, cpu("1"), cpu("2")},
	{scenario{name: "a static CPU manager", config: &kubeletconfig.Settings{CPUManagerPolicy: "static", KubeReserved: map[string]string{"cpu": "1"}},
		want: "Infeasible: No ExclusiveResources"}, "", atLimits("1", "1Gi"), atLimits("2", "1Gi")},
	{scenario{name: "a CPU manager that was not given", want: "Accepted: Unknown ExclusiveResources", says: "assumed not to be static"}, "", atLimits("1", "1Gi"), atLimits("2", "1Gi")},
	{scenario{name: "a default CPU manager", config: &kubeletconfig.Settings{}, want: "Accepted"}, "", atLimits("1", "1Gi"), atLimits("2", "1Gi")},
	{scenario{name: "limited swap", config: &kubeletconfig.Settings{MemorySwap: kubeletconfig.MemorySwap{SwapBehavior: "LimitedSwap"}},
		want: "Infeasible: No Swap"}, "", sized(`requests: {memory: 1Gi}`), sized(`requests: {memory: 2Gi}`)},
	{scenario{name: "a Windows node in 1.35", release: v135, objects: objects{node("n", kubelet135, onWindows)}, want: "Infeasible: No KubeletResize"}, "", cpu("1"), cpu("2")},
	{scenario{name: "a kubelet without the gate", release: v135, objects: objects{node("n", `status: {nodeInfo: {kubeletVersion: v1.32.1}}`)},
		want: "Infeasible: No KubeletResize, Unknown KubeletResize", says: "default feature gates were assumed"}, "", cpu("1"), cpu("2")},
	{scenario{name: "a kubelet before 1.35", objects: objects{node("n", `status: {nodeInfo: {kubeletVersion: v1.34.1}}`)},
		want: "Accepted: Unknown KubeletResize", says: "judged by the resize rules of 1.35"}, "", cpu("1"), cpu("2")},
	{scenario{name: "another claim", want: "Refused: No ResizedFields", says: "cannot change the DRA claims"}, "", cpu("1"), sized(`requests: {cpu: "1"}, claims: [{name: gpu}]`)},
	{scenario{name: "a finished pod", want: "Accepted: Unknown KubeletResize", says: "the pod has finished"}, `status: {phase: Succeeded}`, cpu("1"), cpu("2")},
	{scenario{name: "an init container that would restart", objects: objects{node("n", resizesAll)}, want: "Refused: No ResizePolicy"},
		"", initCPU("1", restartsForCPU), initCPU("2", restartsForCPU)},
	{scenario{name: "a negative volume size", gates: volumeResize, objects: objects{node("n", resizesVolumes)}, want: "Refused: No ResizedFields", says: "is negative"},
		"", memoryVolume("1Gi"), memoryVolume("-1Gi")},
	{scenario{name: "a volume on a kubelet that allows cgroup v1", gates: volumeResize, objects: objects{node("n", resizesVolumes)},
		config: &kubeletconfig.Settings{FailCgroupV1: ptr.To(false), FeatureGates: volumeResize},
		want:   "Accepted: Unknown KubeletResize", says: "cgroup v2 was assumed"}, "", memoryVolume("1Gi"), memoryVolume("2Gi")},
	{scenario{name: "exclusive CPUs that may be resized", config: resizesExclusiveCPUs, want: "Accepted: Unknown ExclusiveResources", says: "the Node does not show what is free"},
		"", atLimits("1", "1Gi"), atLimits("2", "1Gi")},
	{scenario{name: "exclusive CPUs of a whole pod in 1.38", release: v138, config: resizesExclusiveCPUs, objects: objects{node("n", resizesAll, kubelet138)},
		want: "Infeasible: No ExclusiveResources", says: "has pod-level resources"}, atLimits("1", "1Gi"), "", podAtLimits("2", "1Gi")},
	{scenario{name: "swap that was not given", want: "Accepted: Unknown Swap"}, "", sized(`requests: {memory: 1Gi}`), sized(`requests: {memory: 2Gi}`)},
}

func running(members ...string) inference.PodInfo {
	return view(podOn("n", "pod", append([]string{`status: {phase: Running}`}, members...)...))
}

func TestResizeScenarios(t *testing.T) {
	covered := sets.Set[string]{}
	for _, s := range resizeScenarios {
		t.Run(s.name, func(t *testing.T) {
			old := running(s.also, s.from)
			cluster := s.cluster(t)
			require.NoError(t, cluster.Upsert(podOn("n", "pod", s.also, s.from)))
			resize, err := cluster.CheckResize(old, running(s.also, s.to))
			require.NoError(t, err)
			got, _, _ := strings.Cut(resize.String(), "\n")
			if len(resize.Reasons) > 0 {
				got += ": " + brief(fit.Verdict{Reasons: resize.Reasons})
			}
			require.Equal(t, s.want, got, resize.String())
			assert.Contains(t, resize.String(), s.says)
			assert.Equal(t, running(s.also, s.from), old, "the argument changed")
			for _, reason := range resize.Reasons {
				covered.Insert(reason.Check)
				assert.NotContains(t, []string{reason.Summary, reason.Problem, reason.Remedy}, "", reason.Check)
			}
		})
	}
	for _, c := range fit.Checks() {
		assert.True(t, !c.ResizeOnly || covered.Has(c.Name), "no scenario fails the check %s", c.Name)
	}
}

func TestAResizeIsNotAcceptedOnANodeThatWasNotGiven(t *testing.T) {
	cluster := clusterOf(t)
	_, err := cluster.CheckResize(running(cpu("1")), running(cpu("2")))
	assert.ErrorContains(t, err, `node "n" was not given`)
	_, err = cluster.CheckResize(inference.PodInfo{}, running())
	assert.Error(t, err)
	resize, err := cluster.CheckResize(running(), running(cpu("2")))
	require.NoError(t, err)
	assert.Equal(t, fit.Refused, resize.Outcome)
}

func TestMaxRequests(t *testing.T) {
	cluster := clusterOf(t, node("n"), podOn("n", "other", atLimits("1250m", "3Gi")))
	for resources, want := range map[string]string{
		cpu("1"):             "2750m 5Gi",
		atLimits("1", "1Gi"): "2750m 5Gi",
		"":                   "0 0", // Any request would change the QoS class.
		sized(`requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "2", memory: 1Gi}`): "2750m 5Gi",
		cpu("1") + `, metadata: {annotations: {kubernetes.io/config.mirror: hash}}`: "1 0",
	} {
		largest, err := cluster.MaxRequests(running(resources), "app")
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(largest.Cpu(), largest.Memory()), resources)
	}
	_, err := cluster.MaxRequests(running(), "other")
	assert.ErrorContains(t, err, `no container "other"`)
	_, err = cluster.MaxRequests(pod(), "app")
	assert.ErrorContains(t, err, "not bound")
}

// TestResizeReplay gives this one build the resizes on which each release's API
// server and kubelet have answered. conformance/run generate writes the files.
func TestResizeReplay(t *testing.T) {
	for _, v := range release.Known() {
		data, err := os.ReadFile("testdata/resizes_" + v.String() + ".jsonl")
		require.NoError(t, err)
		outcomes := sets.Set[fit.Outcome]{}
		for line := range bytes.Lines(data) {
			var record struct {
				World struct {
					ServerGates map[string]bool
					Config      *kubeletconfig.Settings
					Node        *corev1.Node
					LimitRange  *corev1.LimitRange
					Others      []map[string]any
				}
				Resize struct {
					Old, New json.RawMessage
					Outcome  fit.Outcome
					Restarts []string
				}
			}
			require.NoError(t, json.Unmarshal(line, &record))
			world := record.World
			cluster := clusterWith(t, fit.Options{Release: v, Gates: release.Gates(v, world.ServerGates)})
			config, err := kubeletconfig.FromStruct(world.Config)
			require.NoError(t, errors.Join(err, cluster.Upsert(world.Node), cluster.Upsert(world.LimitRange), cluster.SetKubeletConfig("node", config)))
			for _, content := range world.Others {
				other := podObject("other")
				merge(other.Object, content)
				require.NoError(t, cluster.Upsert(other))
			}
			old, err := inference.FromJSON(record.Resize.Old)
			require.NoError(t, err)
			resized, err := inference.FromJSON(fmt.Appendf(nil, `{"spec": %s}`, record.Resize.New))
			require.NoError(t, err)
			resize, err := cluster.CheckResize(old, resized)
			require.NoError(t, err)
			require.Equal(t, fmt.Sprint(record.Resize.Outcome, record.Resize.Restarts), fmt.Sprint(resize.Outcome, resize.Restarts), "%s: %v\n%s", v, resize, line)
			outcomes.Insert(resize.Outcome)
		}
		assert.Len(t, outcomes, 4, v)
	}
}
