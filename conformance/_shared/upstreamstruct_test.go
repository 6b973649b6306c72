package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/kubelet/config/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/kubeletconfig"
)

func TestUpstreamStructValidates(t *testing.T) {
	upstream := v1beta1.KubeletConfiguration{MaxPods: 250, CgroupsPerQOS: ptr.To(false)}
	parsed, err := kubeletconfig.FromStruct(&upstream)
	require.NoError(t, err)
	findings := parsed.Validate(target)
	require.Len(t, findings, 1)
	require.Equal(t, "enforceNodeAllocatable", findings[0].Path)

	upstream.EnforceNodeAllocatable = []string{}
	parsed, err = kubeletconfig.FromStruct(upstream)
	require.NoError(t, err)
	require.Empty(t, parsed.Validate(target))
}
