package kubeletconfig

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
)

// sysctlRules cover the sysctls that pods may set or get.
var sysctlRules = []rule{
	{id: "UnsafeSysctls", why: "A pod may be allowed only sysctls that stay inside its own namespaces.", check: func(c *checker) {
		for i, pattern := range c.AllowedUnsafeSysctls {
			prefix, isWildcard := strings.CutSuffix(pattern, "*")
			name := pattern
			if isWildcard {
				name = prefix + "x" // a pattern is well formed if some name matches it
			}
			c.sysctl(indexPath("allowedUnsafeSysctls", i), pattern, name, prefix)
		}
	}},
	{id: "DefaultPodSysctls", why: "Every pod gets these sysctls, so each must stay inside a pod's namespaces.", since: releases.V137, check: func(c *checker) {
		c.needsGate("defaultPodSysctls", len(c.DefaultPodSysctls) > 0, "DefaultPodSysctls")
		seen := map[string]bool{}
		for _, name := range slices.Sorted(maps.Keys(c.DefaultPodSysctls)) {
			path := keyPath("defaultPodSysctls", name)
			c.sysctl(path, name, name, name)
			if seen[names.DottedSysctl(name)] {
				c.fail(path, ReasonConflict, "is given twice, once with dots and once with slashes").remedy("remove one of the two spellings")
			}
			seen[names.DottedSysctl(name)] = true
		}
	}},
}

var sysctlName = regexp.MustCompile(`^[a-z0-9]+(?:(?:[./]|[-_]+)[a-z0-9]+)*$`)

func (c *checker) sysctl(path, written, name, prefix string) {
	const maxLength = 253
	if len(name) > maxLength || !sysctlName.MatchString(name) {
		c.fail(path, ReasonInvalidValue, "is %s, which is not a sysctl's name", text.Quote(written)).remedy("write one such as net.core.somaxconn")
	} else if names.SysctlNamespaceOf(names.DottedSysctl(prefix), c.nearest) == names.NotNamespaced {
		c.fail(path, ReasonInvalidValue, "is %s, which is not namespaced, and so would change the whole node", text.Quote(written)).
			remedy("use only namespaced sysctls, " +
				"such as net.*, fs.mqueue.*, kernel.sem, kernel.shm* and kernel.msg*")
	}
}
