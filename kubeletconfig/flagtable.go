package kubeletconfig

import (
	"cmp"
	_ "embed"
	"maps"
	"strings"

	"github.com/nodefit/nodefit/internal/history"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/release"
)

// flagType is a flag in one release.
type flagType struct {
	syntax     string
	field      string // empty if the flag has no field in the configuration
	deprecated bool
	// global is true if a library brings the flag. All but --version are cAdvisor's.
	global bool
}

//go:embed flags_gen.tsv
var flagHistory string

// flagTables reads states such as "int32 deprecated field:maxPods".
var flagTables = byRelease(flagHistory, func(column history.Column) map[string]flagType {
	flags := make(map[string]flagType, len(column))
	for name, state := range column {
		state, field, _ := strings.Cut(state, " field:")
		syntax, _, _ := strings.Cut(state, " ")
		flags[name] = flagType{syntax, field, strings.Contains(state, " deprecated"), strings.HasSuffix(state, " global")}
	}
	return flags
})

// windowsFlags are missing from the table, which is generated on Linux.
var windowsFlags = map[string]flagType{"windows-service": {syntax: "bool"}, "windows-priorityclass": {syntax: "string"}}

func (r *resolved) lookupFlag(name string) (flagType, bool) {
	if name == "help" {
		return flagType{syntax: "bool"}, true
	}
	if flag, exists := windowsFlags[name]; exists {
		return flag, r.host.windows
	}
	flag, exists := flagTables()[r.nearest][name]
	isCadvisors := flag.global && flag.syntax != "version"
	return flag, exists && (!isCadvisors || !r.host.windows)
}

const (
	useEviction = "set evictionHard or evictionSoft in the config file instead"
	useCNI      = "remove it, and set the network up in the container runtime"
	useStderr   = "remove it, since the kubelet logs to standard error"
)

// retiredFlags says what to do about a flag that is deprecated or removed, and has no field in the
// configuration. removedIn is only for those that went before the generated table begins.
var retiredFlags = map[string]struct{ removedIn, remedy string }{
	"cloud-config": {"", "remove it, and give the file to the cloud controller manager"},
	"experimental-allocatable-ignore-eviction": {"", "remove it; the node's allocatable resources then shrink by the hard eviction thresholds"},
	"experimental-mounter-path":                {"", "use a CSI driver instead"},
	"maximum-dead-containers":                  {"", useEviction},
	"maximum-dead-containers-per-container":    {"", useEviction},
	"minimum-container-ttl-duration":           {"", useEviction},
	"pod-infra-container-image":                {"", "remove it, and set the sandbox image in the container runtime"},
	"register-schedulable":                     {"", "set registerWithTaints in the config file instead"},

	"allow-privileged":                {"1.15", "remove it, and use Pod Security admission to forbid privileged pods"},
	"cni-bin-dir":                     {"1.24", useCNI},
	"cni-cache-dir":                   {"1.24", useCNI},
	"cni-conf-dir":                    {"1.24", useCNI},
	"network-plugin":                  {"1.24", useCNI},
	"network-plugin-mtu":              {"1.24", useCNI},
	"docker-endpoint":                 {"1.24", "set containerRuntimeEndpoint to a CRI socket instead"},
	"dynamic-config-dir":              {"1.24", "use drop-ins with --config-dir instead"},
	"image-pull-progress-deadline":    {"1.24", "remove it, and set the timeout in the container runtime"},
	"alsologtostderr":                 {"1.26", useStderr},
	"log-dir":                         {"1.26", useStderr},
	"log-file":                        {"1.26", useStderr},
	"logtostderr":                     {"1.26", useStderr},
	"container-runtime":               {"1.27", "remove it, and set only containerRuntimeEndpoint"},
	"azure-container-registry-config": {"1.30", "use a credential provider with --image-credential-provider-config instead"},
	"iptables-drop-bit":               {"1.31", "remove it, since it had no effect"},
	"iptables-masquerade-bit":         {"1.31", "remove it, since it had no effect"},
	"keep-terminated-pod-volumes":     {"1.31", "remove it, since nothing replaces it"},
}

func flagReplacement(name string, flag flagType) string {
	if flag.field != "" {
		return "set " + flag.field + " in the config file instead"
	}
	if flag.global {
		return "remove it, since it is a flag of cAdvisor's that nothing replaces"
	}
	return cmp.Or(retiredFlags[name].remedy, "remove it")
}

func (r *resolver) reportUnknownFlag(name string) *draft {
	r.under(ruleUnknownFlags)
	path, tables := flagSource(name).Name, flagTables()
	if _, exists := tables[r.nearest][name]; exists || windowsFlags[name].syntax != "" {
		return r.fail(path, ReasonUnsupportedHost, "does not exist on this operating system").remedy("remove it")
	}
	removedIn, remedy := retiredFlags[name].removedIn, retiredFlags[name].remedy
	releases := Releases()
	for i, v := range releases {
		if flag, had := tables[v][name]; had && v.AtLeast(r.nearest) {
			return r.fail(path, ReasonUnknownFlag, "was added in %s", v).remedy("remove it for %s", r.version)
		} else if had {
			removedIn, remedy = releases[i+1].String(), flagReplacement(name, flag)
		}
	}
	if removedIn != "" && r.version.AtLeast(release.MustParse(removedIn)) {
		return r.fail(path, ReasonUnknownFlag, "was removed in %s", removedIn).remedy("%s", remedy)
	}
	if r.version != r.nearest {
		return r.warn(path, ReasonUnknownFlag, "is not a flag in %s", r.nearest).remedy("check that %s has it, or the kubelet will not start", r.version)
	}
	if strings.Contains(name, " ") {
		return r.fail(path, ReasonUnknownFlag, "is not a flag").remedy("give the flag and its value as --name=value, or as two arguments")
	}
	return r.fail(path, ReasonUnknownFlag, "is not a flag in %s", r.nearest).remedy("%s", text.Suggest(name, maps.Keys(tables[r.nearest]), "remove it"))
}
