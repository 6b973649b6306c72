package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	resourcehelper "k8s.io/component-helpers/resource"
	nodeapi "k8s.io/kubernetes/pkg/api/node"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/labels"
	"github.com/nodefit/nodefit/matching"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

// These tests pin both sides of each difference that docs/component-helpers.md lists.

func TestDifferentOnUpdates(t *testing.T) {
	container := func(name, cpu string) object {
		return object{"name": name, "resources": object{"requests": object{"cpu": cpu}}}
	}
	a, b := container("a", "1"), container("b", "2")
	inMemory := object{"name": "v", "emptyDir": object{"medium": "Memory", "sizeLimit": "1Gi"}}
	for _, tc := range []struct {
		name, key     string
		first, last   release.Version
		before, after any
		peerNeeds     string // empty if it panics
	}{
		{"init container removed", "initContainers", v136, v138, values{a, b}, values{a}, ""},
		{"init containers reordered", "initContainers", v136, v138, values{a, b}, values{b, a}, features.InPlacePodVerticalScalingInitContainers},
		{"init quantity respelled", "initContainers", v136, v138, values{a}, values{container("a", "1000m")}, features.InPlacePodVerticalScalingInitContainers},
		{
			"init list made empty", "initContainers", v136, v138, values{object{"name": "a"}},
			values{object{"name": "a", "resources": object{"limits": object{}}}}, features.InPlacePodVerticalScalingInitContainers,
		},
		{"container removed", "containers", v135, v135, values{a, b}, values{a}, ""},
		{"containers reordered", "containers", v135, v135, values{a, b}, values{b, a}, features.GuaranteedQoSPodCPUResize},
		{"pod quantity respelled", "resources", v135, v135, a["resources"], container("a", "1000m")["resources"], features.InPlacePodLevelResourcesVerticalScaling},
		{"volume changes type", "volumes", v137, v137, values{object{"name": "v", "configMap": object{}}}, values{inMemory}, ""},
	} {
		if !target.Within(tc.first, tc.last) {
			continue
		}
		t.Run(tc.name, func(t *testing.T) {
			pod := func(value any) *corev1.Pod {
				return as[corev1.Pod](object{"spec": object{tc.key: value}, "status": object{"qosClass": "Guaranteed"}})
			}
			oldPod, newPod := pod(tc.before), pod(tc.after)
			if tc.peerNeeds == "" {
				require.Panics(t, func() { peerUpdate(t, oldPod, newPod) })
			} else {
				require.Equal(t, []string{tc.peerNeeds}, peerUpdate(t, oldPod, newPod))
			}
			ours, err := fw.InferForPodUpdate(inference.FromPod(oldPod), inference.FromPod(newPod), target)
			require.NoError(t, err)
			require.Empty(t, ours.Names())
		})
	}
}

func TestDifferentOnNil(t *testing.T) {
	require.Panics(t, func() { peer.DiscoverNodeFeatures(nil) })
	require.Panics(t, func() { peer.DiscoverNodeFeatures(&ndf.NodeConfiguration{}) })
	require.Panics(t, func() { _, _ = peer.InferForPodScheduling(nil, peerVersion) })
	require.Panics(t, func() { _, _ = peer.InferForPodScheduling(&ndf.PodInfo{}, peerVersion) })

	_, err := fw.DiscoverNodeFeatures(features.NodeConfiguration{Version: target})
	require.NoError(t, err)
	_, err = fw.InferForPodScheduling(inference.PodInfo{}, target)
	require.Error(t, err)
}

func TestDifferentOnUnsortedNodes(t *testing.T) {
	declared := featureNames()
	slices.Reverse(declared)
	node := fixture.Node("node", declared...)
	theirs, err := peerMatch(featureNames(), node)
	require.NoError(t, err)
	require.Equal(t, target == v135, theirs.IsMatch)
	require.True(t, matching.Match(matching.NewSet(declared...), declared).IsMatch())
}

// stubFeature is always declared, up to its last version.
type stubFeature struct {
	ndf.Feature
	name string
	last *utilversion.Version
}

func (f stubFeature) Name() string                         { return f.name }
func (f stubFeature) MaxVersion() *utilversion.Version     { return f.last }
func (f stubFeature) Discover(*ndf.NodeConfiguration) bool { return true }

func TestDifferentOnRegistration(t *testing.T) {
	theirs := newPeer([]ndf.Feature{stubFeature{name: "not valid"}, stubFeature{name: "not valid"}, stubFeature{name: "Last", last: utilversion.MustParse(minorVersion)}})
	require.Equal(t, []string{"not valid", "not valid"}, theirs.DiscoverNodeFeatures(&ndf.NodeConfiguration{Version: peerVersion}))

	_, err := framework.New(features.Descriptor{Name: "not valid", Doc: "Doc."})
	require.Error(t, err)
	require.True(t, features.Descriptor{MaxVersion: target}.AppliesTo(release.MustParse(peerVersion.String())))
}

func TestDifferentOnEmptyCPUManagerPolicy(t *testing.T) {
	defer resetGates()
	gate, err := useGates(map[string]bool{"NodeDeclaredFeatures": true})
	require.NoError(t, err)
	require.NotContains(t, peerDiscover(gate, "", nil), features.GuaranteedQoSPodCPUResize)
	ours, err := fw.DiscoverNodeFeatures(features.NodeConfiguration{Version: target, FeatureGates: release.Adapt(gate)})
	require.NoError(t, err)
	require.Equal(t, peerDiscover(gate, "none", nil), ours)
}

func TestDifferentOnOverhead(t *testing.T) {
	written := object{"spec": object{"resources": object{"requests": object{"memory": "1.5Gi"}}, "overhead": object{"memory": "100Mi"}}}
	ourPod, theirPod := as[corev1.Pod](written), as[corev1.Pod](written)
	var ours, theirs corev1.ResourceList
	for range 3 {
		ours, theirs = podutil.NewAccounting(target, nil).Requests(ourPod), resourcehelper.PodRequests(theirPod, resourcehelper.PodResourcesOptions{})
	}
	require.Equal(t, "1636Mi", ours.Memory().String())
	require.Equal(t, map[bool]string{false: "1836Mi", true: "1636Mi"}[target.AtLeast(v138)], theirs.Memory().String())
}

func TestDifferentOnTheMasterRole(t *testing.T) {
	theirs, _ := nodeapi.GetNodeLabelDeprecatedMessage(masterRole)
	ours, _ := labels.GetNodeLabelDeprecatedMessage(masterRole)
	require.Equal(t, target.AtLeast(v138), theirs == ours)
}
