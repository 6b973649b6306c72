package kubeletconfig_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func TestKnownVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/kubelet-configs.jsonl")
	require.NoError(t, err)
	require.Equal(t, 25, bytes.Count(data, []byte("\n")))
	for line := range bytes.Lines(data) {
		var tc struct {
			Name, Config string
			Starts       map[string]bool
			Declares     map[string][]string
		}
		require.NoError(t, json.Unmarshal(line, &tc))
		config, err := kubeletconfig.Parse([]byte(tc.Config))
		require.NoError(t, err)
		for version, starts := range tc.Starts {
			assert.Equal(t, starts, config.Validate(v(version)).Err() == nil, "%s in %s", tc.Name, version)
			cfg, err := config.NodeConfiguration(v(version))
			if assert.Equal(t, starts, err == nil) && starts {
				declared, err := framework.Default().DiscoverNodeFeatures(cfg)
				require.NoError(t, err)
				assert.Equal(t, tc.Declares[version], declared, "%s in %s", tc.Name, version)
			}
		}
	}
}

func brief(findings kubeletconfig.Findings) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, strings.TrimSpace(string(f.Severity)+" "+string(f.Reason)+" "+f.Path))
	}
	return strings.Join(parts, ", ")
}

func TestFindings(t *testing.T) {
	for _, tc := range []struct{ version, body, want, says string }{
		{"1.37", "maxPod: 5", "warning UnknownField maxPod", "did you mean maxPods?"},
		{"1.37", "MaxPods: -1", "warning UnknownField MaxPods", "write maxPods"},
		{"1.35", "tlsCurvePreferences: [0]", "warning UnknownField tlsCurvePreferences", "1.36 to 1.38 have it"},
		{"1.37", "logging: {verbosity: 1, verbosity: 2}", "warning DuplicateField logging.verbosity", "last value wins"},
		{"1.37", `maxPods: "110"`, "error WrongType maxPods", "without quotes"},
		{"1.37", "kubeReserved: {cpu: 1}", "error WrongType kubeReserved[cpu]", `as "1"`},
		{"1.37", "syncFrequency: 60", "error WrongType syncFrequency", "30s"},
		{"1.37", "reservedMemory: [{numaNode: a}]", "error WrongType reservedMemory[0].numaNode", ""},
		{"1.37", "port: 70000\nzz: 1\nmaxPods: -1", "error OutOfRange maxPods, error OutOfRange port, warning UnknownField zz", ""},
		{"1.37", "cgroupsPerQOS: false", "error Conflict enforceNodeAllocatable", "needs cgroupsPerQOS"},
		{"1.37", "systemCgroups: /system", "error Required systemCgroups", "needs cgroupRoot"},
		{"1.37", "enforceNodeAllocatable: [pods, kubelet]", "error InvalidValue enforceNodeAllocatable[1]", "pods, system-reserved, system-reserved-compressible, kube-reserved"},
		{"1.37", "crashLoopThreshold: 0", "warning Ignored crashLoopThreshold", "ignored"},
		{"1.37", "crashLoopThreshold: 10", "warning Ignored crashLoopThreshold", ""},
		{"1.37", "crashLoopThreshold: 11", "error OutOfRange crashLoopThreshold", "0 to 10"},
		{"1.37", "crashLoopThreshold: -1", "error OutOfRange crashLoopThreshold", ""},
		{"1.37", "crashLoopThreshold: many", "error WrongType crashLoopThreshold", ""},
		{"1.37", "cgroupDriver: sytemd", "warning InvalidValue cgroupDriver", "systemd or cgroupfs"},
		{"1.37", "featureGates: {SidecarContainers: true, NodeDeclaredFeatures: false}", "error LockedGate featureGates[NodeDeclaredFeatures], error UnknownGate featureGates[SidecarContainers]", ""},
		{"1.37", "cpuManagerPolicy: static", "error Required cpuManagerPolicy", "no CPU is reserved"},
		{"1.37", "cpuManagerPolicy: static\nreservedSystemCPUs: 0-2000000000\ncpuManagerPolicyOptions: {align-by-socket: 'true'}", "error GateOff cpuManagerPolicyOptions[align-by-socket]", "AlphaOptions"},
		{"1.38", "topologyManagerPolicy: restricted\nfeatureGates: {TopologyManagerPolicyAlphaOptions: true}\ntopologyManagerPolicyOptions: {numa-score-weights: 'cpu=1,gpu=2'}",
			"error InvalidValue topologyManagerPolicyOptions[numa-score-weights]", "gpu=2"},
		{"1.37", "memoryManagerPolicy: Static\nkubeReserved: {memory: 1Gi}\nreservedMemory: [{limits: {memory: 1Gi}}]", "error Conflict reservedMemory", "1124Mi"},
		{"1.37", "evictionSoft: {memory.available: 1Gi}", "error Required evictionSoftGracePeriod[memory.available]", ""},
		{"1.37", "systemReserved: {memory: '1e-999999999'}", "error InvalidValue systemReserved[memory]", "exponent"},
		{"1.36", "allowedUnsafeSysctls: [net.*, user.*]", "error InvalidValue allowedUnsafeSysctls[1]", "namespaced"},
		{"1.37", "allowedUnsafeSysctls: [net.*, user.*]", "", ""},
		{"1.37", "tlsCipherSuites: [TLS_AES_128_GCM_SHA255]", "error InvalidValue tlsCipherSuites[0]", "did you mean"},
		{"1.35", "imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages\npreloadedImagesVerificationAllowlist: [a.io/*, nginx]",
			"error InvalidValue preloadedImagesVerificationAllowlist[1]", "full name"},
		{"1.37", "registerWithTaints: [{key: a, effect: Never}]", "error InvalidValue registerWithTaints[0].effect", ""},
		{"1.37", "tracing: {endpoint: 'http://collector'}", "error InvalidValue tracing.endpoint", ""},
		{"1.41", "future: 1\nfeatureGates: {Future: true}\nshowHiddenMetricsForVersion: '1.40'",
			"warning UnknownRelease, warning UnknownGate featureGates[Future], warning UnknownField future", "rules of kubelet 1.38"},
		{"1.31", "featureGates: {InPlacePodVerticalScaling: false}", "warning UnknownRelease", "rules of kubelet 1.32"},
	} {
		findings := parse(t, tc.body).Validate(v(tc.version))
		if assert.Equal(t, tc.want, brief(findings), tc.body) && tc.want != "" {
			assert.Contains(t, findings[0].Message, tc.says)
			assert.Equal(t, strings.HasPrefix(tc.want, "error"), errors.As(findings.Err(), &kubeletconfig.Finding{}))
		}
	}
}

func TestDropInFindings(t *testing.T) {
	for _, tc := range []struct{ body, dropIn, want string }{
		{"featureGates: {Bogus: true}", "featureGates: {Bogus: null}", "error UnknownGate featureGates[Bogus]"},
		{"featureGates: {Bogus: true}", "", "error UnknownGate featureGates[Bogus]"},
		{"cgroupsPerQOS: false\nenforceNodeAllocatable: []", "", "error Conflict enforceNodeAllocatable"},
		{"podLogsDir: logs", "", ""},
		{"", "podLogsDir: logs", "error InvalidValue podLogsDir"},
		{"crashLoopThreshold: 3", "crashLoopThreshold: 30", "error OutOfRange crashLoopThreshold"},
		{"", "---\nmaxPods: -1", "warning Ignored"},
	} {
		assert.Equal(t, tc.want, brief(parse(t, tc.body, tc.dropIn).Validate(v("1.37"))), tc)
	}
}

func TestHosts(t *testing.T) {
	v1, windows := kubeletconfig.OnCgroupV1(), kubeletconfig.OnWindows()
	for _, tc := range []struct {
		host       kubeletconfig.Option
		body, want string
	}{
		{nil, "singleProcessOOMKill: false", ""},
		{v1, "", "error UnsupportedHost failCgroupV1"},
		{v1, "failCgroupV1: false\nmemorySwap: {swapBehavior: LimitedSwap}", "error UnsupportedHost memorySwap.swapBehavior"},
		{windows, `podLogsDir: C:\logs` + "\ncontainerRuntimeEndpoint: npipe:////./pipe/containerd", ""},
		{windows, "userNamespaces: {}\ncontainerRuntimeEndpoint: npipe:////./pipe/containerd", "error UnsupportedHost userNamespaces"},
	} {
		assert.Equal(t, tc.want, brief(parse(t, tc.body).Validate(v("1.37"), tc.host)))
	}
	capabilities := map[features.Capability]bool{features.RuntimeMountOptions: true}
	cfg, err := parse(t, "").NodeConfiguration(v("1.37"), kubeletconfig.WithRuntime(capabilities))
	require.NoError(t, err)
	clear(capabilities)
	assert.True(t, cfg.Runtime[features.RuntimeMountOptions])
}

func TestDefaultsAreEachReleasesOwn(t *testing.T) {
	var none *kubeletconfig.Config
	assert.InDelta(t, 0.9, *effective(t, none, "1.36").MemoryThrottlingFactor, 0)
	assert.Nil(t, effective(t, none, "1.37").MemoryThrottlingFactor)
	assert.Error(t, none.Validate(release.Version{}).Err())
}
