package release_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/release"
)

var v = release.MustParse

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"1.37": "1.37", "v1.36.2-eks-abc123": "1.36", "v1.35.1+k3s1": "1.35", "v1.37.0-gke.100": "1.37", "1.36+": "1.36",
		"v1.38.0-alpha.0": "1.38", "v1.38.0-rc.0.012+abc_def": "1.38", "v1.9.11\r\n": "1.9", "2.0": "2.0",
	} {
		got, err := release.Parse(written)
		require.NoError(t, err, written)
		assert.Equal(t, want, got.String())
	}
	for _, written := range []string{"", "1", "v1", "latest", "1.x", "0.37", "v0.0.0-master", "1.37.2.1", "-1.37", "1.99999", strings.Repeat("1", 1000)} {
		got, err := release.Parse(written)
		assert.ErrorContains(t, err, "not a Kubernetes version", written)
		assert.False(t, got.IsValid())
	}
	assert.Panics(t, func() { v("latest") })
}

func TestVersionOrder(t *testing.T) {
	assert.Equal(t, -1, v("1.9").Compare(v("1.35")))
	assert.True(t, v("2.0").AtLeast(v("1.38")))
	assert.True(t, v("1.36.1").Within(v("1.36"), v("1.36")))
	assert.False(t, v("1.37").Within(release.Version{}, v("1.36")))
	assert.Equal(t, []release.Version{v("1.35"), v("1.36"), v("1.37"), v("1.38")}, release.Known())
	for written, nearest := range map[string]string{"1.20": "1.35", "1.36": "1.36", "1.39": "1.38", "2.0": "1.38"} {
		assert.Equal(t, v(nearest), v(written).Nearest())
		assert.Equal(t, written == nearest, v(written).IsKnown())
	}
	assert.False(t, release.Version{}.IsKnown())
}

func TestVersionJSON(t *testing.T) {
	versions := []release.Version{v("1.37"), {}}
	data, err := json.Marshal(versions)
	require.NoError(t, err)
	assert.JSONEq(t, `["1.37", ""]`, string(data))
	var back []release.Version
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, versions, back)
	assert.Error(t, json.Unmarshal([]byte(`["soon"]`), &back))
}

func TestEnabled(t *testing.T) {
	type set = map[string]bool
	for _, tc := range []struct {
		name, version, gate string
		overrides           set
		want                bool
	}{
		{"alpha", "1.35", "NodeDeclaredFeatures", nil, false},
		{"beta", "1.36", "NodeDeclaredFeatures", nil, true},
		{"beta, yet off", "1.38", "PodCertificateMLDSA", nil, false},
		{"AllAlpha", "1.35", "NodeDeclaredFeatures", set{"AllAlpha": true}, true},
		{"its own setting beats AllBeta", "1.36", "NodeDeclaredFeatures", set{"AllBeta": false, "NodeDeclaredFeatures": true}, true},
		{"locked", "1.37", "NodeDeclaredFeatures", set{"NodeDeclaredFeatures": false}, true},
		{"graduated", "1.38", "InPlacePodVerticalScaling", nil, true},
		{"not yet added", "1.35", "PerPodPIDLimit", set{"AllAlpha": true}, false},
		{"the caller's own", "1.37", "Acme", set{"Acme": true}, true},
		{"newer than the tables", "1.45", "DRAOptionalNodeOperations", nil, true},
	} {
		assert.Equal(t, tc.want, release.Gates(v(tc.version), tc.overrides).Enabled(tc.gate), tc.name)
	}
	assert.False(t, release.FeatureGates{}.Enabled("NodeDeclaredFeatures"))
}

func TestGatesShareNothing(t *testing.T) {
	overrides := map[string]bool{"Acme": true}
	gates := release.Gates(v("1.37"), overrides)
	clear(overrides)
	assert.True(t, gates.Enabled("Acme"))

	gate, _ := release.LookupGate(v("1.35"), "RestartAllContainersOnContainerExits")
	clear(gate.Dependencies)
	gate, _ = release.LookupGate(v("1.35"), "RestartAllContainersOnContainerExits")
	assert.Contains(t, gate.Dependencies, "NodeDeclaredFeatures")
}

func TestValidateNamesEveryBadGate(t *testing.T) {
	overrides := map[string]bool{
		"SidecarContainers": true, "PerPodPIDLimit": true, "MemoryQos": true, "NodeDeclaredFeatures": false, "ContainerRestartRules": false, "\x1b[2J": true,
	}
	err := release.Gates(v("1.37"), overrides).Validate()
	got := map[string]release.GateReason{}
	for _, each := range err.(interface{ Unwrap() []error }).Unwrap() {
		var bad *release.GateError
		require.True(t, errors.As(each, &bad))
		got[bad.Gate] = bad.Reason
	}
	assert.Equal(t, map[string]release.GateReason{
		"SidecarContainers": release.ReasonUnknownGate, "PerPodPIDLimit": release.ReasonUnknownGate, "MemoryQos": release.ReasonUnknownGate,
		"\x1b[2J": release.ReasonUnknownGate, "NodeDeclaredFeatures": release.ReasonLockedGate,
		"RestartAllContainersOnContainerExits": release.ReasonMissingDependency,
	}, got)
	for _, hint := range []string{"removed in 1.37", "added in 1.38", "did you mean MemoryQoS?"} {
		assert.ErrorContains(t, err, hint)
	}
	assert.NotContains(t, err.Error(), "\x1b")

	assert.NoError(t, release.Gates(v("1.34"), overrides).Validate())
	assert.NoError(t, release.Gates(v("1.39"), map[string]bool{"FromTheFuture": true}).Validate())
	assert.Error(t, release.FeatureGates{}.Validate())
	assert.Nil(t, release.Adapt[string](nil))
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1.37", "v1.36.2-eks-abc123", "1.36+", "v", "1..2", "01.037"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		parsed, err := release.Parse(written)
		require.Equal(t, err == nil, parsed.IsValid())
		if err == nil {
			require.Equal(t, parsed, v(parsed.String()))
			require.Equal(t, parsed, v(parsed.String()+".0-rc.1+"+written[:min(len(written), 100)]))
		}
	})
}
