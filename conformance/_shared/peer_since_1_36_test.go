package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	"k8s.io/kubernetes/pkg/kubelet/allocation"
	"k8s.io/kubernetes/plugin/pkg/admission/podresize"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/matching"
)

var peer = ndf.DefaultFramework

func newPeer(registry []ndf.Feature) *ndf.Framework { return ndf.New(registry) }

func peerNames(set ndf.FeatureSet) []string {
	names, err := peer.Unmap(set)
	if err != nil {
		panic(err)
	}
	return names
}

func peerSet(names []string) ndf.FeatureSet { return peer.MustMapSorted(names) }

func peerMatch(required []string, node *corev1.Node) (*ndf.MatchResult, error) {
	return peer.MatchNode(peer.MustMapSorted(required), node)
}

func TestDifferentBetweenFrameworks(t *testing.T) {
	registry := []ndf.Feature{stubFeature{name: "B"}, stubFeature{name: "A"}}
	first, second := ndf.New(registry), ndf.New([]ndf.Feature{stubFeature{name: "X"}, stubFeature{name: "Y"}})
	require.Equal(t, "A", registry[0].Name())
	theirs, err := second.MatchNode(first.MustMapSorted([]string{"A"}), fixture.Node("node", "X"))
	require.NoError(t, err)
	require.True(t, theirs.IsMatch)

	descriptors := []features.Descriptor{{Name: "Y", Doc: "Doc."}, {Name: "X", Doc: "Doc."}}
	other, err := framework.New(descriptors...)
	require.NoError(t, err)
	require.Equal(t, "Y", descriptors[0].Name)
	ours, err := other.MatchNode(matching.NewSet("A"), fixture.Node("node", "X"))
	require.NoError(t, err)
	require.False(t, ours.IsMatch())
}

var newResizePlugin, newResizeHandler any = podresize.NewPlugin, allocation.NewPodResizesAdmitHandler
