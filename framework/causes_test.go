package framework_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/release"
)

// randomGates returns settings around a feature that the release accepts.
func randomGates(r *rand.Rand, version release.Version, d features.Descriptor) map[string]bool {
	candidates := append([]string{"AllAlpha", "AllBeta", "NodeDeclaredFeatures"}, d.Gates...)
	for _, name := range d.Gates {
		gate, _ := release.LookupGate(version, name)
		candidates = append(candidates, gate.Dependencies...)
	}
	for {
		overrides := map[string]bool{}
		for _, name := range candidates {
			if r.IntN(3) == 0 {
				overrides[name] = r.IntN(2) == 0
			}
		}
		if release.Gates(version, overrides).Validate() == nil {
			return overrides
		}
	}
}

func TestRemediesBringTheFeature(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	fw := framework.Default()
	versions, all := append(release.Known(), v("1.34"), v("1.40")), fw.Descriptors()
	seen := map[framework.CauseKind]bool{}
	for range 3000 {
		d := all[r.IntN(len(all))]
		cfg := features.NodeConfiguration{Version: versions[r.IntN(len(versions))], Runtime: map[features.Capability]bool{}}
		cfg.StaticConfig.CPUManagerPolicy = []string{"", "none", "static", "other"}[r.IntN(4)]
		for _, capability := range d.Runtime {
			if r.IntN(2) == 0 {
				cfg.Runtime[capability] = r.IntN(2) == 0
			}
		}
		overrides := randomGates(r, cfg.Version, d)
		declares := func() bool {
			gates := release.Gates(cfg.Version, overrides)
			require.NoError(t, gates.Validate(), d.Name)
			cfg.FeatureGates = gates
			declared, err := fw.DiscoverNodeFeatures(cfg)
			require.NoError(t, err)
			return slices.Contains(declared, d.Name)
		}

		declaredBefore := declares()
		explanation, err := fw.ExplainNode(matching.NewSet(d.Name), cfg)
		require.NoError(t, err)
		require.Equal(t, declaredBefore, explanation.IsMatch())
		if declaredBefore {
			continue
		}
		onlyUnknown := true
		for _, cause := range explanation.Missing[0].Causes {
			require.NotEmpty(t, cause.Message)
			require.False(t, declares(), "%s: cause %s was needless", d.Name, cause.Kind)
			seen[cause.Kind], onlyUnknown = true, onlyUnknown && cause.Kind == framework.CauseRuntimeUnknown
			switch cause.Kind {
			case framework.CauseKubeletTooOld, framework.CauseKubeletTooNew:
				cfg.Version, overrides = cause.Version, map[string]bool{}
			case framework.CauseGatesOff:
				for _, gate := range cause.Gates {
					overrides[gate] = true
				}
			case framework.CauseStaticConfig:
				cfg.StaticConfig.CPUManagerPolicy = cause.CPUManagerPolicy
			default:
				cfg.Runtime[cause.Capability] = true
			}
		}
		require.True(t, declares(), "%s", explanation)
		require.Equal(t, onlyUnknown, explanation.DependsOnRuntime())
	}
	assert.Len(t, seen, 6)
}

func TestExplainsAnUnregisteredFeature(t *testing.T) {
	explanation, err := framework.Default().ExplainNode(matching.NewSet("Acme"), features.NodeConfiguration{Version: v("1.37")})
	require.NoError(t, err)
	assert.Equal(t, framework.CauseNotRegistered, explanation.Missing[0].Causes[0].Kind)
	assert.False(t, explanation.DependsOnRuntime())
	assert.False(t, framework.Explanation{}.IsMatch())
}
