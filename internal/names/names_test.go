package names

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodefit/nodefit/internal/releases"
)

func TestFeatureNames(t *testing.T) {
	for name, isValid := range map[string]bool{"FastDisk": true, "Acme/fastDisk2": true, "fastDisk": false, "Acme/": false, "Acme/2": false, strings.Repeat("A", 254): false} {
		assert.Equal(t, isValid, FeatureProblem(name) == "", name)
	}
}

func TestResourceNames(t *testing.T) {
	assert.True(t, IsExtended("example.com/gpu") && IsNative("a.kubernetes.io/b") && IsPodLevel("hugepages-2Mi") && IsLimitOnly("pids"))
	assert.False(t, IsExtended("cpu") || IsExtended("requests.example.com/gpu") || IsPodLevel("ephemeral-storage"))
}

func TestSysctls(t *testing.T) {
	assert.Equal(t, "net.ipv4.conf.eth0/1.forwarding", DottedSysctl("net/ipv4/conf/eth0.1/forwarding"))
	assert.Equal(t, IPC, AllowedSysctl("kernel.msgmax", []string{"net.*", "kernel/msg*"}, releases.V135))
	assert.Equal(t, []SysctlNamespace{NotNamespaced, User}, []SysctlNamespace{SysctlNamespaceOf("user.a", releases.V136), SysctlNamespaceOf("user.a", releases.V137)})
	assert.False(t, SysctlCouldBeAllowed("vm.swappiness", releases.V138))
	kernel, isSafe := SafeSysctl("net.ipv4.tcp_notsent_lowat", releases.V137)
	_, wasSafe := SafeSysctl("net.ipv4.tcp_notsent_lowat", releases.V136)
	assert.Equal(t, "4.6 true false", fmt.Sprint(kernel, " ", isSafe, wasSafe))
}
