package release_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/release"
)

func TestCheckSkew(t *testing.T) {
	for kubelet, want := range map[string]string{"1.31": "older", "1.32": "", "1.35": "", "1.36": "newer", "2.35": "newer"} {
		err := release.CheckSkew(release.MustParse("1.35"), release.MustParse(kubelet))
		if want == "" {
			assert.NoError(t, err, kubelet)
		} else {
			assert.ErrorContains(t, err, want, kubelet)
		}
	}
	assert.Error(t, release.CheckSkew(release.Latest(), release.Version{}))
}

func TestKubeletGatesReachBeforeKnown(t *testing.T) {
	old := release.MustParse("1.32")
	assert.False(t, old.IsKnown())
	assert.True(t, release.Gates(old, nil).Enabled("InPlacePodVerticalScaling"))
	assert.False(t, release.KubeletGates(old, nil).Enabled("InPlacePodVerticalScaling"))

	var refused *release.GateError
	require.ErrorAs(t, release.KubeletGates(old, map[string]bool{"NodeDeclaredFeatures": true}).Validate(), &refused)
	assert.Equal(t, "feature gate NodeDeclaredFeatures was added in 1.35", refused.Problem)
	assert.Equal(t, "remove it for 1.32", refused.Remedy)
	assert.NoError(t, release.KubeletGates(release.MustParse("1.31"), map[string]bool{"Bogus": true}).Validate())
}

func ExampleCheckSkew() {
	fmt.Println(release.CheckSkew(release.MustParse("1.36"), release.MustParse("v1.32.4-eks-1")))
	// Output: kubelet 1.32 is more than 3 minor versions older than API server 1.36; upgrade the node first
}
