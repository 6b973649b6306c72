package kubelet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func TestPredictRestart(t *testing.T) {
	node := fixture.Node("a", features.RestartAllContainersOnContainerExits, features.VolumeBindMountOptions)
	node.Labels = map[string]string{"pool": "batch"}
	node.Status.Capacity = fixture.Amounts("cpu", "4", "memory", "8Gi", "pods", "58", "example.com/gpu", "2")
	node.Status.Allocatable = fixture.Amounts("cpu", "3900m", "memory", "7Gi", "pods", "58", "example.com/gpu", "1")
	before := node.DeepCopy()

	rollback, err := kubelet.PredictRestart(nil, node, nil, release.MustParse("1.35"))
	require.NoError(t, err)
	assert.True(t, rollback.LeavesStaleFeatures)
	assert.Empty(t, rollback.Node.Status.DeclaredFeatures)
	assert.Len(t, rollback.Lost, 2)
	assert.Equal(t, node.Status.Allocatable, rollback.Node.Status.Allocatable, "the reservations are not known")

	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{
		KubeReserved: map[string]string{"cpu": "1"}, FeatureGates: map[string]bool{features.VolumeBindMountOptions: true},
	})
	require.NoError(t, err)
	upgrade, err := kubelet.PredictRestart(nil, node, config, release.MustParse("1.38"))
	require.NoError(t, err)
	assert.False(t, upgrade.LeavesStaleFeatures)
	assert.Empty(t, upgrade.Lost, "the Node proves what its runtime can do")
	assert.Equal(t, "v1.38.0", upgrade.Node.Status.NodeInfo.KubeletVersion)
	assert.Equal(t, node.Labels, upgrade.Node.Labels)
	assert.True(t, equality.Semantic.DeepEqual(fixture.Amounts("cpu", "3", "memory", "8092Mi", "pods", "110", "example.com/gpu", "1"), upgrade.Node.Status.Allocatable), upgrade.Node.Status.Allocatable)
	assert.Equal(t, before, node)

	node.Status.Capacity = fixture.Amounts("cpu", "500m", "memory", "8Gi")
	_, err = kubelet.PredictRestart(nil, node, config, release.MustParse("1.38"))
	assert.ErrorContains(t, err, "kubeReserved")
	_, err = kubelet.PredictRestart(nil, nil, config, release.MustParse("1.38"))
	assert.Error(t, err)
}
