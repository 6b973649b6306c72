package kubeletconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func withFlags(t *testing.T, config *kubeletconfig.Config, line string) *kubeletconfig.Config {
	t.Helper()
	config, err := config.WithFlags(strings.Fields(line)...)
	require.NoError(t, err)
	return config
}

func TestFlagsWinOverFiles(t *testing.T) {
	file := parse(t, "maxPods: 50\nkubeReserved: {cpu: 1m}\nfeatureGates: {MemoryQoS: true, NodeLogQuery: true}\nlogging: {vmodule: [{filePattern: a}]}", "maxPods: 60")
	got := effective(t, withFlags(t, file, "--max_pods 0 --kube-reserved=memory=1Gi --kube-reserved=pid=5 --feature-gates=MemoryQoS=false "+
		"--vmodule=b=2 -v3 --cluster-dns=a,b --cluster-dns=c --fail-swap-on=false --manifest-url-header=a:1,a:2 --manifest-url-header=a:3 "+
		"--reserved-memory=0:memory=1Gi;1:memory=2Gi --register-with-taints=a:NoExecute --register-with-taints=b=c:NoSchedule,d- "+
		"--eviction-hard=memory.available<1Gi --address="), "1.35")
	assert.Zero(t, got.MaxPods, "a flag's zero is not the default")
	assert.Equal(t, map[string]string{"memory": "1Gi", "pid": "5"}, got.KubeReserved)
	assert.Equal(t, map[string]bool{"MemoryQoS": false, "NodeLogQuery": true}, got.FeatureGates)
	assert.Equal(t, []kubeletconfig.ModuleVerbosity{{FilePattern: "a"}, {FilePattern: "b", Verbosity: 2}}, got.Logging.VModule)
	assert.EqualValues(t, 3, got.Logging.Verbosity)
	assert.Equal(t, []string{"a", "b", "c"}, got.ClusterDNS)
	assert.False(t, *got.FailSwapOn)
	assert.Equal(t, map[string][]string{"a": {"1", "2", "3"}}, got.StaticPodURLHeader)
	assert.Len(t, got.ReservedMemory, 2)
	assert.Equal(t, []corev1.Taint{{Key: "b", Value: "c", Effect: "NoSchedule"}}, got.RegisterWithTaints)
	assert.Equal(t, map[string]string{"memory.available": "1Gi"}, got.EvictionHard)
	assert.Equal(t, "0.0.0.0", got.Address)
	assert.EqualValues(t, 60, effective(t, file, "1.35").MaxPods, "WithFlags returns a copy")
}

func TestWithoutAFileTheDefaultsAreOlder(t *testing.T) {
	config, err := kubeletconfig.FromFlags()
	require.NoError(t, err)
	got := effective(t, config, "1.37")
	assert.EqualValues(t, 10255, got.ReadOnlyPort)
	assert.True(t, *got.Authentication.Anonymous.Enabled)
	assert.Equal(t, "AlwaysAllow", got.Authorization.Mode)
	assert.Empty(t, got.EvictionHard)
	assert.Zero(t, effective(t, withFlags(t, config, "--config=/etc/kubelet.yaml"), "1.37").ReadOnlyPort)

	_, err = kubeletconfig.FromFlags(strings.Repeat("x", kubeletconfig.MaxSize))
	assert.ErrorContains(t, err, "1 MiB")
}

func TestFlagMessages(t *testing.T) {
	for _, tc := range []struct{ version, flags, want string }{
		{"1.35", "--pod-infra-container-image=a", "--pod-infra-container-image: was removed in 1.35; remove it, and set the sandbox image in the container runtime"},
		{"1.34", "--pod-infra-container-image=a", "--pod-infra-container-image: is deprecated; remove it, and set the sandbox image in the container runtime"},
		{"1.32", "--container-runtime remote", "--container-runtime: was removed in 1.27; remove it, and set only containerRuntimeEndpoint"},
		{"1.37", "--event-qps=5", "--event-qps: is deprecated; set eventRecordQPS in the config file instead"},
		{"1.37", "--node-label=a=b", "--node-label: is not a flag in 1.37; did you mean node-labels?"},
		{"1.37", "--max-pods=-1", "maxPods (--max-pods): is -1; use 0 or more"},
	} {
		assert.EqualError(t, withFlags(t, nil, tc.flags).Validate(v(tc.version))[0], tc.want)
	}
	assert.Equal(t, "warning UnknownRelease, warning UnknownFlag --future", brief(withFlags(t, nil, "--future").Validate(v("1.45"))))
}

func TestArgumentsWithSpaces(t *testing.T) {
	for arg, want := range map[string]string{
		"--hostname-override= ": "--hostname-override: is blank; write the node's name, or remove it",
		"--max-pods 5":          "--max-pods 5: is not a flag; give the flag and its value as --name=value, or as two arguments",
	} {
		config, err := kubeletconfig.FromFlags(arg)
		require.NoError(t, err)
		assert.EqualError(t, config.Validate(v("1.37")).Err(), want)
	}
}

func TestParseWarnsOfKubeadmFlags(t *testing.T) {
	for _, args := range []string{"{cloud-config: a}", "[{name: cloud-config, value: a}]"} {
		config, err := kubeletconfig.Parse([]byte("kind: JoinConfiguration\nnodeRegistration: {kubeletExtraArgs: " + args + "}\n---\n" + header))
		require.NoError(t, err)
		findings := config.Validate(v("1.37"))
		require.Equal(t, "warning NotRead", brief(findings))
		assert.Contains(t, findings[0].Problem, "cloud-config")
	}
}

func TestParseAdvisesAKindOnlyForAConfiguration(t *testing.T) {
	for _, file := range []string{"machine: {kubelet: {}}", "kubeletConfig: {}", "kubelet-arg: [a]", "apiVersion: v1", "[Service]", "kind: NodeConfig"} {
		_, err := kubeletconfig.Parse([]byte(file))
		require.ErrorContains(t, err, "providers")
		assert.NotContains(t, err.Error(), "add ")
	}
}

func FuzzFlags(f *testing.F) {
	f.Add("--max-pods 5 -v2 --feature-gates=AllAlpha=true --vmodule=a=1 --reserved-memory=0:memory=1Gi --memory-manager-policy=Static")
	f.Add("--node-labels=a=b --register-with-taints=a=b:NoSchedule --eviction-hard=memory.available<5% --reserved-cpus=0-1 --node-ip=::1")
	f.Add("--manifest-url-header=a:b --cluster-dns=a,b --log-text-info-buffer-size=1Ki --cpu-manager-policy-options=a=b --kube-reserved=cpu=1 -- x")
	machine := fixture.Amounts("cpu", "4", "memory", "8Gi")
	f.Fuzz(func(t *testing.T, line string) {
		config, err := kubeletconfig.FromFlags(strings.Split(line, " ")...)
		if err != nil {
			return
		}
		for _, version := range []release.Version{v("1.32"), release.Latest()} {
			findings := config.Validate(version, kubeletconfig.OnMachine(machine))
			require.Equal(t, findings, config.Validate(version, kubeletconfig.OnMachine(machine)))
			for _, finding := range findings {
				requirePrintable(t, finding.Error())
				require.NotEmpty(t, finding.Remedy)
				require.NotContains(t, finding.Message, "cannot be decoded", "a flag's parser let something through")
			}
		}
	})
}
