package kubeletconfig

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/nodefit/nodefit/internal/text"
)

// flagRules cover the flags that have no counterpart in a KubeletConfiguration.
var flagRules = []rule{
	{id: "NodeLabels", why: "A kubelet may not give itself Kubernetes' own labels, such as a role, since workloads trust them.", check: (*checker).nodeLabels},
	{id: "NodeIP", why: "A node has one address, or one of each IP family.", check: (*checker).nodeIP},
	{id: "ExitingFlags", why: "With --help or --version the kubelet prints and exits.", check: func(c *checker) {
		for _, name := range []string{"help", "version"} {
			if c.flags.isOn(name) || c.flags.own[name] == "raw" {
				c.fail("--"+name, ReasonInvalidValue, "makes the kubelet print and exit").remedy("remove it")
			}
		}
	}},
	{id: "BareSwitches", why: "When the kubelet parses its flags a second time, after the config file, it expects a value after each of cAdvisor's boolean flags.", check: (*checker).bareSwitches},
	{id: "CloudProvider", why: "The kubelet has no cloud code of its own, and leaves that to a cloud controller manager.", check: func(c *checker) {
		if provider := c.flags.own["cloud-provider"]; provider != "" && provider != "external" {
			c.fail("--cloud-provider", ReasonInvalidValue, "is %s, which the kubelet no longer has", text.Quote(provider)).
				remedy("write external, and run that cloud's controller manager")
		}
	}},
	{id: "HostFlags", why: "The kubelet needs a node name and a root directory, and --exit-on-lock-contention needs a lock file.", check: func(c *checker) {
		if name := c.flags.own["hostname-override"]; name != "" && strings.TrimSpace(name) == "" {
			c.fail("--hostname-override", ReasonInvalidValue, "is blank").remedy("write the node's name, or remove it")
		}
		if dir, given := c.flags.own["root-dir"]; given && dir == "" {
			c.fail("--root-dir", ReasonRequired, "is empty").remedy("name a directory, or remove it")
		}
		if c.flags.isOn("exit-on-lock-contention") && !c.hasFlag("lock-file") {
			c.fail("--exit-on-lock-contention", ReasonRequired, "needs --lock-file").remedy("set both flags, or neither").given("--lock-file")
		}
	}},
	{id: "ContainerGC", why: "The minimum age at which a stopped container is removed cannot be negative.", check: func(c *checker) {
		age, _ := time.ParseDuration(c.flags.own["minimum-container-ttl-duration"]) // An absent flag is zero.
		atLeast(c, "--minimum-container-ttl-duration", age, 0)
	}},
	{id: "CredentialProviders", why: "To run image credential providers the kubelet needs both their config and their programs.", check: func(c *checker) {
		const config, programs = "image-credential-provider-config", "image-credential-provider-bin-dir"
		for _, pair := range [][2]string{{config, programs}, {programs, config}} {
			if c.hasFlag(pair[0]) && !c.hasFlag(pair[1]) {
				c.fail("--"+pair[0], ReasonRequired, "needs --%s", pair[1]).remedy("set both flags, or neither").given("--" + pair[1])
			}
		}
	}},
}

// hasFlag reports whether a flag has a value, even one that could not be read.
func (r *resolved) hasFlag(name string) bool {
	return r.flags.own[name] != "" || slices.Contains(r.config.unreadFlags, name)
}

// selfAssignableLabels are Kubernetes' labels that a kubelet may set, besides those of its two namespaces.
var selfAssignableLabels = []string{
	corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, betaOSLabel, betaArchLabel, corev1.LabelInstanceType,
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

func (c *checker) nodeLabels() {
	for key, value := range c.flags.labels {
		path, value := keyPath("--node-labels", key), fmt.Sprint(value)
		prefix, _, hasPrefix := strings.Cut(key, "/")
		within := func(domain string) bool {
			return hasPrefix && (prefix == domain || strings.HasSuffix(prefix, "."+domain))
		}
		switch {
		case len(validation.IsQualifiedName(key)) > 0:
			c.fail(path, ReasonInvalidValue, "is not a valid label key").remedy("write a key such as example.com/pool")
		case len(validation.IsValidLabelValue(value)) > 0:
			c.fail(path, ReasonInvalidValue, "is %s", text.Quote(value)).remedy("write up to 63 letters, digits and -_.")
		case within(corev1.LabelNamespaceSuffixKubelet) || within(corev1.LabelNamespaceSuffixNode) || slices.Contains(selfAssignableLabels, key):
		case within("kubernetes.io") || within("k8s.io"):
			c.fail(path, ReasonInvalidValue, "is a label that Kubernetes reserves, so a kubelet may not set it").
				remedy("use a key below node.kubernetes.io or your own domain, or set it with kubectl label")
		}
	}
}

func (c *checker) nodeIP() {
	var addresses []net.IP
	for written := range commaSeparated(c.flags.own["node-ip"]) {
		if ip := netutils.ParseIPSloppy(strings.TrimSpace(written)); ip != nil {
			addresses = append(addresses, ip)
		} else {
			c.warn("--node-ip", ReasonIgnored, "has %s, which the kubelet ignores", text.Quote(written)).remedy("write an IP address")
		}
	}
	isPair := len(addresses) == 2 && netutils.IsIPv6(addresses[0]) != netutils.IsIPv6(addresses[1])
	if len(addresses) > 1 && (!isPair || slices.ContainsFunc(addresses, net.IP.IsUnspecified)) {
		c.fail("--node-ip", ReasonInvalidValue, "is %s", text.Quote(c.flags.own["node-ip"])).
			remedy("write one address, or one IPv4 and one IPv6 address that are not 0.0.0.0 or ::")
	}
}

func (c *checker) bareSwitches() {
	if c.config.noFile && !c.hasFlag("config") {
		return
	}
	for i, arg := range c.config.args {
		name, isFlag := strings.CutPrefix(normalFlagName(arg), "--")
		if flag, exists := c.lookupFlag(name); !isFlag || !exists || !flag.global || flag.syntax != "bool" {
			continue
		}
		if i+1 == len(c.config.args) {
			c.fail("--"+name, ReasonRequired, "is the last argument, and has no value").remedy("write --%s=true", name)
		} else {
			c.warn("--"+name, ReasonIgnored, "has no value, so the kubelet loses the argument after it").remedy("write --%s=true", name)
		}
	}
}
