package names

import (
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/release"
)

// SysctlNamespace is the Linux namespace that confines a sysctl to one pod.
type SysctlNamespace string

// The namespaces. A sysctl in none of them would change the whole node.
const (
	NotNamespaced SysctlNamespace = ""
	IPC           SysctlNamespace = "IPC"
	Network       SysctlNamespace = "network"
	User          SysctlNamespace = "user"
	UTS           SysctlNamespace = "UTS"
)

var swapSeparators = strings.NewReplacer(".", "/", "/", ".")

// DottedSysctl returns the dotted form of a name. In the slashed form the two separators trade places.
func DottedSysctl(name string) string {
	if first := strings.IndexAny(name, "./"); first >= 0 && name[first] == '/' {
		return swapSeparators.Replace(name)
	}
	return name
}

var ipcKernelSysctls = []string{"sem", "msg", "msgmax", "msgmnb", "msgmni", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced"}

// SysctlNamespaceOf returns the namespace of a dotted name, or of the part of a
// pattern before its asterisk, as a kubelet of release v sees it.
func SysctlNamespaceOf(name string, v release.Version) SysctlNamespace {
	switch group, rest, nested := strings.Cut(name, "."); {
	case !nested:
		return NotNamespaced
	case group == "net":
		return Network
	case group == "kernel" && slices.Contains(ipcKernelSysctls, rest), strings.HasPrefix(name, "fs.mqueue."):
		return IPC
	case group == "user" && v.AtLeast(releases.V137):
		return User
	case name == "kernel.domainname" && v.AtLeast(releases.V137):
		return UTS
	}
	return NotNamespaced
}

// AllowedSysctl returns the namespace under which a kubelet's allowedUnsafeSysctls
// admit a dotted name, or NotNamespaced if no pattern matches it.
func AllowedSysctl(name string, patterns []string, v release.Version) SysctlNamespace {
	for _, pattern := range patterns {
		prefix, isWildcard := strings.CutSuffix(DottedSysctl(pattern), "*")
		if name == prefix || isWildcard && strings.HasPrefix(name, prefix) {
			return SysctlNamespaceOf(prefix, v)
		}
	}
	return NotNamespaced
}

// SysctlCouldBeAllowed reports whether some value of allowedUnsafeSysctls admits a dotted name.
func SysctlCouldBeAllowed(name string, v release.Version) bool {
	return SysctlNamespaceOf(name, v) != NotNamespaced || AllowedSysctl(name, []string{"kernel.shm*", "kernel.msg*", "kernel.sem*", "kernel.domainname*"}, v) != NotNamespaced
}

var safeSysctls = map[string]struct {
	kernel string
	since  release.Version
}{
	"kernel.shm_rmid_forced":              {},
	"net.ipv4.ip_local_port_range":        {},
	"net.ipv4.ip_local_reserved_ports":    {kernel: "3.16"},
	"net.ipv4.ip_unprivileged_port_start": {},
	"net.ipv4.ping_group_range":           {},
	"net.ipv4.tcp_fin_timeout":            {kernel: "4.6"},
	"net.ipv4.tcp_keepalive_intvl":        {kernel: "4.5"},
	"net.ipv4.tcp_keepalive_probes":       {kernel: "4.5"},
	"net.ipv4.tcp_keepalive_time":         {kernel: "4.5"},
	"net.ipv4.tcp_notsent_lowat":          {kernel: "4.6", since: releases.V137},
	"net.ipv4.tcp_rmem":                   {kernel: "4.15"},
	"net.ipv4.tcp_slow_start_after_idle":  {kernel: "4.15", since: releases.V137},
	"net.ipv4.tcp_syncookies":             {},
	"net.ipv4.tcp_wmem":                   {kernel: "4.15"},
}

// SafeSysctl reports whether a Linux kubelet of release v admits a dotted name
// without being configured to, and the oldest kernel on which it does. That
// is empty if any kernel will do.
func SafeSysctl(name string, v release.Version) (oldestKernel string, isSafe bool) {
	entry, listed := safeSysctls[name]
	return entry.kernel, listed && v.AtLeast(entry.since)
}
