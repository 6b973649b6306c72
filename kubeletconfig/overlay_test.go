package kubeletconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/kubeletconfig"
)

func TestAPartialConfigOnlyWarnsOfWhatItLeavesOpen(t *testing.T) {
	for _, tc := range []struct {
		fields string
		isOpen bool
	}{
		{"maxPods: -1", false},
		{"cpuManagerPolicy: static", true},
		{"imageGCLowThresholdPercent: 90", true},
		{"imageGCHighThresholdPercent: 70", true},
		{"imageGCLowThresholdPercent: 90\nimageGCHighThresholdPercent: 70", false},
		{"evictionSoft: {memory.available: 1Gi}", true},
		{"shutdownGracePeriodCriticalPods: 10s", true},
		{"cpuCFSQuotaPeriod: 50ms", true},
		{"cpuCFSQuotaPeriod: 50ms\nfeatureGates: {CustomCPUCFSQuotaPeriod: false}", false},
		{"featureGates: {Bogus: true}", false},
		{"featureGates: {InPlacePodLevelResourcesVerticalScaling: true}", true},
		{"featureGates: {NodeSwap: false}", false},
	} {
		overlay := kubeletconfig.Overlay{Name: "pool", Fields: []byte(tc.fields)}
		partial, err := kubeletconfig.FromOverlays(nil, overlay)
		require.NoError(t, err)
		whole, err := kubeletconfig.FromOverlays(parse(t, ""), overlay)
		require.NoError(t, err)
		assert.Error(t, whole.Validate(v("1.35")).Err(), tc.fields)
		assert.Equal(t, tc.isOpen, partial.Validate(v("1.35")).Err() == nil, tc.fields)
		assert.Len(t, partial.Validate(v("1.35")), len(whole.Validate(v("1.35")))+1, "one more says that it is partial")
	}
}

func TestOverlaysWinOverTheirBase(t *testing.T) {
	for _, base := range []*kubeletconfig.Config{parse(t, "maxPods: 5\nkubeReserved: {cpu: '1'}"), parse(t, "kubeReserved: {cpu: '1'}", "maxPods: 5")} {
		config, err := kubeletconfig.FromOverlays(base, kubeletconfig.Overlay{Name: "pool", Fields: []byte("maxPods: 6\nkubeReserved: {memory: 1Gi}\nmaxPod: 1")})
		require.NoError(t, err)
		got := effective(t, config, "1.37")
		assert.EqualValues(t, 6, got.MaxPods)
		assert.Equal(t, map[string]string{"cpu": "1", "memory": "1Gi"}, got.KubeReserved)
		assert.Equal(t, "file pool", config.Validate(v("1.37"))[0].Source.String())
		assert.Len(t, effective(t, base, "1.37").KubeReserved, 1, "the base is unchanged")
	}
	unchanged, err := kubeletconfig.FromOverlays(parse(t, "syncFrequency: null"))
	require.NoError(t, err)
	assert.Equal(t, "error WrongType syncFrequency", brief(unchanged.Validate(v("1.37"))))

	_, err = kubeletconfig.FromOverlays(nil, kubeletconfig.Overlay{Name: "pool", Fields: []byte("[a]")})
	assert.ErrorContains(t, err, "reading pool")
}
