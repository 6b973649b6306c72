package conformance

import (
	corev1 "k8s.io/api/core/v1"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	ndffeatures "k8s.io/component-helpers/nodedeclaredfeatures/features"
	"k8s.io/kubernetes/pkg/apis/core"
)

const minorVersion = "1.35"

var peer = newPeer(ndffeatures.AllFeatures)

func newPeer(registry []ndf.Feature) *ndf.Framework {
	built, err := ndf.New(registry)
	if err != nil {
		panic(err)
	}
	return built
}

func peerNames(set ndf.FeatureSet) []string { return set.UnsortedList() }

func peerSet(names []string) ndf.FeatureSet { return ndf.NewFeatureSet(names...) }

func peerMatch(required []string, node *corev1.Node) (*ndf.MatchResult, error) {
	return ndf.MatchNode(ndf.NewFeatureSet(required...), node)
}

// This release has no defaulting after admission.
func defaultAfterAdmission(*core.Pod) {}

// This release has neither an admission plugin nor an admit handler for resizes.
var newResizePlugin, newResizeHandler any
