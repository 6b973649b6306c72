package kubelet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func configOf(t *testing.T, file string, args ...string) *kubeletconfig.Config {
	t.Helper()
	config, err := kubeletconfig.FromFlags(args...)
	if file != "" {
		config, err = kubeletconfig.Parse([]byte(file))
		require.NoError(t, err)
		config, err = config.WithFlags(args...)
	}
	require.NoError(t, err)
	return config
}

func TestKnownCommandLines(t *testing.T) {
	data, err := os.ReadFile("testdata/command-lines.jsonl")
	require.NoError(t, err)
	require.Equal(t, 13, bytes.Count(data, []byte("\n")))
	for line := range bytes.Lines(data) {
		var tc struct {
			Name, Config string
			Args         []string
			Capacity     corev1.ResourceList
			Answers      map[release.Version]struct {
				Error       string
				Allocatable corev1.ResourceList
				Labels      map[string]string
				Taints      []corev1.Taint
			}
		}
		require.NoError(t, json.Unmarshal(line, &tc))
		for version, want := range tc.Answers {
			node, err := kubelet.Predict(nil, configOf(t, tc.Config, tc.Args...), version, kubeletconfig.OnMachine(tc.Capacity))
			if !assert.Equal(t, want.Error != "", err != nil, "%s in %s: %v", tc.Name, version, err) || err != nil {
				continue
			}
			for name, amount := range want.Allocatable {
				assert.True(t, amount.Equal(node.Status.Allocatable[name]), "%s in %s: %s of %v", tc.Name, version, name, node.Status.Allocatable)
			}
			assert.Subset(t, node.Labels, want.Labels, tc.Name)
			assert.ElementsMatch(t, want.Taints, node.Spec.Taints, tc.Name)
		}
	}
}

func TestPredictGivesTheWholeNode(t *testing.T) {
	config := configOf(t, "", "--hostname-override=GPU-1", "--node-labels=pool=gpu", "--cloud-provider=external", "--provider-id=cloud://1",
		"--register-with-taints=gpu:NoSchedule", "--reserved-cpus=0,0-1", "--kube-reserved=cpu=3,memory=1Gi", "--eviction-hard=nodefs.available<25%")
	machine := fixture.Amounts("cpu", "8", "memory", "16Gi", "ephemeral-storage", "100Gi", "hugepages-1Gi", "2Gi", "example.com/gpu", "1", "pods", "9")
	node, err := kubelet.Predict(nil, config, release.MustParse("1.37"), kubeletconfig.OnMachine(machine), kubeletconfig.OnArchitecture("arm64"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"pool": "gpu", "kubernetes.io/hostname": "gpu-1", "kubernetes.io/os": "linux", "kubernetes.io/arch": "arm64",
		"beta.kubernetes.io/os": "linux", "beta.kubernetes.io/arch": "arm64",
	}, node.Labels)
	assert.Equal(t, corev1.NodeSpec{ProviderID: "cloud://1", Taints: []corev1.Taint{
		{Key: "gpu", Effect: "NoSchedule"}, {Key: "node.cloudprovider.kubernetes.io/uninitialized", Value: "true", Effect: "NoSchedule"},
	}}, node.Spec)
	allocatable, err := json.Marshal(node.Status.Allocatable)
	require.NoError(t, err)
	assert.JSONEq(t, `{"cpu": "6", "memory": "13Gi", "ephemeral-storage": "75Gi", "hugepages-1Gi": "2Gi", "example.com/gpu": "1", "pods": "110"}`, string(allocatable))
	assert.Equal(t, "v1.37.0", node.Status.NodeInfo.KubeletVersion)
	assert.Contains(t, node.Status.DeclaredFeatures, features.RestartAllContainersOnContainerExits)
}

func TestPredictorAnswersEachSizeAlone(t *testing.T) {
	predictor, err := kubelet.NewPredictor(nil, configOf(t, "", "--kube-reserved=cpu=3", "--register-schedulable=false"), release.MustParse("1.32"))
	require.NoError(t, err)
	first, err := predictor.Node("first", fixture.Amounts("cpu", "4", "memory", "1Gi"))
	require.NoError(t, err)
	assert.True(t, first.Spec.Unschedulable)
	assert.Empty(t, first.Status.DeclaredFeatures)
	first.Spec.Taints[0].Key, first.Labels["mine"] = "mine", "mine"

	_, err = predictor.Node("small", fixture.Amounts("cpu", "2", "memory", "1Gi"))
	require.ErrorContains(t, err, "come to 3, and the machine has 2")
	_, err = predictor.Node("empty", corev1.ResourceList{})
	require.ErrorContains(t, err, "no CPU or no memory")

	second, err := predictor.Node("second", fixture.Amounts("cpu", "8", "memory", "1Gi"))
	require.NoError(t, err)
	assert.Equal(t, "5", second.Status.Allocatable.Cpu().String())
	assert.Equal(t, "second", second.Labels[corev1.LabelHostname])
	assert.Equal(t, corev1.TaintNodeUnschedulable, second.Spec.Taints[0].Key)
	assert.NotContains(t, second.Labels, "mine")
}

func TestPredictDoesNotGuess(t *testing.T) {
	partial, err := kubeletconfig.FromOverlays(nil)
	require.NoError(t, err)
	for _, config := range []*kubeletconfig.Config{partial, configOf(t, "", "--config=/etc/kubelet.yaml")} {
		_, err = kubelet.Predict(nil, config, release.Latest())
		require.ErrorContains(t, err, "/configz")
	}
	_, err = kubelet.Predict(nil, nil, release.Version{})
	require.Error(t, err)
	_, err = new(kubelet.Predictor).Node("", nil)
	require.Error(t, err)
}

func TestPredictTakesTheRuntimeOfASibling(t *testing.T) {
	const feature = "UserNamespacesHostNetworkSupport"
	config, v := configOf(t, "", "--feature-gates="+feature+"=true"), release.MustParse("1.37")
	alone, err := kubelet.Predict(nil, config, v, kubeletconfig.WithRuntimeOf(nil))
	require.NoError(t, err)
	assert.NotContains(t, alone.Status.DeclaredFeatures, feature)

	sibling := &corev1.Node{Status: corev1.NodeStatus{DeclaredFeatures: []string{feature}, RuntimeHandlers: []corev1.NodeRuntimeHandler{{Name: "kata"}}}}
	node, err := kubelet.Predict(nil, config, v, kubeletconfig.WithRuntimeOf(sibling))
	require.NoError(t, err)
	assert.Contains(t, node.Status.DeclaredFeatures, feature)
	assert.Equal(t, sibling.Status.RuntimeHandlers, node.Status.RuntimeHandlers)
}

func ExamplePredictor() {
	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{KubeReserved: map[string]string{"cpu": "1500m", "memory": "1Gi"}})
	if err != nil {
		log.Fatal(err)
	}
	predictor, err := kubelet.NewPredictor(nil, config, release.MustParse("1.37"))
	if err != nil {
		log.Fatal(err) // this kubelet would not start on any machine
	}
	for _, cpus := range []string{"1", "4"} {
		node, err := predictor.Node("pool-1", corev1.ResourceList{"cpu": resource.MustParse(cpus), "memory": resource.MustParse("8Gi")})
		if err != nil {
			fmt.Println(cpus, "is too small")
			continue
		}
		fmt.Println(cpus, "leaves", node.Status.Allocatable.Cpu(), "and", node.Status.Allocatable.Memory())
	}
	// Output:
	// 1 is too small
	// 4 leaves 2500m and 7068Mi
}
