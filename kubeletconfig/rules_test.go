package kubeletconfig_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/kubeletconfig"
)

func TestEveryRuleHasAFailingFixture(t *testing.T) {
	data, err := os.ReadFile("testdata/rules.yaml")
	require.NoError(t, err)
	var fixtures map[string][]struct{ File, DropIn, Flags, Release, Host, Want string }
	require.NoError(t, yaml.UnmarshalStrict(data, &fixtures))
	hosts := map[string]kubeletconfig.Option{
		"cgroup v1": kubeletconfig.OnCgroupV1(), "Windows": kubeletconfig.OnWindows(),
		"small":            kubeletconfig.OnMachine(fixture.Amounts("cpu", "2", "memory", "1Gi")),
		"negative storage": kubeletconfig.OnMachine(fixture.Amounts("cpu", "2", "memory", "1Gi", "ephemeral-storage", "-1")),
	}
	rules := kubeletconfig.Rules()
	require.Len(t, fixtures, len(rules), "each ID is used once, and has fixtures")
	for _, rule := range rules {
		assert.NotEmpty(t, fixtures[rule.ID], "%s has no fixture", rule.ID)
		assert.Regexp(t, `^[A-Z].{20,}\.$`, rule.Why, rule.ID)
		for _, f := range fixtures[rule.ID] {
			config := withFlags(t, parse(t, f.File, slices.DeleteFunc([]string{f.DropIn}, func(s string) bool { return s == "" })...), f.Flags)
			var got []string
			for _, finding := range config.Validate(v(cmp.Or(f.Release, "1.37")), hosts[f.Host]) {
				if finding.Reason == kubeletconfig.ReasonDeprecatedFlag && finding.Rule != rule.ID {
					continue
				}
				got = append(got, strings.TrimSpace(string(finding.Severity)+" "+finding.Path))
				assert.Equal(t, rule.ID, finding.Rule, finding)
				assert.NotEmpty(t, finding.Remedy, finding)
				assert.True(t, strings.HasPrefix(finding.Problem, finding.Path) || strings.Contains(finding.Problem, "feature gate"), "%q does not name its subject", finding.Problem)
				assert.Equal(t, finding.Problem+"; "+finding.Remedy, finding.Message)
			}
			assert.Equal(t, f.Want, strings.Join(got, ", "), "%s: %+v", rule.ID, f)
		}
	}
}

func TestSettingsBesideARuleStillStart(t *testing.T) {
	for _, tc := range []struct {
		version, body string
		host          kubeletconfig.Option
	}{
		{"1.34", "", kubeletconfig.OnCgroupV1()},
		{"1.36", "tlsCertFile: /tls.crt", nil},
		{"1.37", "maxPods: 65534", nil},
		{"1.37", "userNamespaces: {idsPerPod: 131072}", nil},
		{"1.37", "tlsMinVersion: VersionTLS13\ntlsCipherSuites: [TLS_AES_256_GCM_SHA384]", nil},
		{"1.37", "fileCheckFrequency: -1s", nil},
		{"1.37", `podLogsDir: \\server\share\logs` + "\ncontainerRuntimeEndpoint: tcp://localhost:3735", kubeletconfig.OnWindows()},
		{"1.37", "systemReserved: {memory: 924Mi}", kubeletconfig.OnMachine(fixture.Amounts("cpu", "2", "memory", "1Gi"))},
	} {
		assert.Empty(t, parse(t, tc.body).Validate(v(tc.version), tc.host), tc.body)
	}
}

func TestFindingsNameTheirSource(t *testing.T) {
	config := withFlags(t, parse(t, "port: -1\nmaxPods: many\nkubeReserved: {cpu: a}", "maxPods: 5", "kubeReserved: {memory: b}\nimageGCHighThresholdPercent: 10"),
		"--v=1 --log-flush-frequency=-1s")
	sources := map[string]string{}
	for _, finding := range config.Validate(v("1.37")) {
		sources[finding.Path] = finding.Source.String()
	}
	assert.Equal(t, map[string]string{
		"port": "file", "maxPods": "file", "kubeReserved[cpu]": "file", "kubeReserved[memory]": "drop-in 2",
		"imageGCLowThresholdPercent": "default", "logging.flushFrequency": "flag --log-flush-frequency",
	}, sources)
}

func TestAUsersSemicolonStaysInTheProblem(t *testing.T) {
	assert.Equal(t, `reservedSystemCPUs is "0; 1"`, parse(t, "reservedSystemCPUs: 0; 1").Validate(v("1.37"))[0].Problem)
}
