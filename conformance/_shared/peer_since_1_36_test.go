package conformance

import (
	_ "unsafe" // for linkname

	corev1 "k8s.io/api/core/v1"
	cliflag "k8s.io/component-base/cli/flag"
	ndf "k8s.io/component-helpers/nodedeclaredfeatures"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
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

func peerMatch(required []string, node *corev1.Node) (*ndf.MatchResult, error) {
	return peer.MatchNode(peer.MustMapSorted(required), node)
}

func parseCurves(kc *config.KubeletConfiguration) error {
	return errOf(cliflag.TLSCurvePreferences(kc.TLSCurvePreferences))
}

//go:linkname mergeKubeletConfigurations k8s.io/kubernetes/cmd/kubelet/app.mergeKubeletConfigurations
func mergeKubeletConfigurations(kc *config.KubeletConfiguration, dir string) (skipped []string, err error)
