package kubeletconfig

import (
	"math"
	"net/url"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/nodefit/nodefit/internal/text"
)

// servingRules cover the kubelet's endpoints and its connections.
var servingRules = []rule{
	{id: "Listeners", why: "The kubelet exits if one of its servers cannot listen.", check: func(c *checker) {
		between(c, "port", c.Port, 1, math.MaxUint16)
		between(c, "readOnlyPort", c.ReadOnlyPort, 0, math.MaxUint16)
		between(c, "healthzPort", *c.HealthzPort, 0, math.MaxUint16)
		if *c.EnableServer && c.ReadOnlyPort == c.Port {
			c.fail("readOnlyPort", ReasonConflict, "is %d, the same as port", c.Port).remedy("use another port, or 0 to turn it off").given("port")
		}
		if (*c.EnableServer || c.ReadOnlyPort > 0) && netutils.ParseIPSloppy(c.Address) == nil {
			c.fail("address", ReasonInvalidValue, "is %s, which is not an IP address", text.Quote(c.Address)).remedy("use one such as 0.0.0.0")
		}
	}},
	{id: "Modes", why: "The kubelet exits on a mode or a strategy that it does not implement.", check: func(c *checker) {
		c.oneOf("authorization.mode", c.Authorization.Mode, "Webhook", "AlwaysAllow")
		c.oneOf("hairpinMode", c.HairpinMode, "promiscuous-bridge", "hairpin-veth", "none")
		c.oneOf("configMapAndSecretChangeDetectionStrategy", c.ConfigMapAndSecretChangeDetectionStrategy, "Watch", "Cache", "Get")
	}},
	{id: "RuntimeEndpoints", why: "The kubelet reaches the runtime through a Unix socket, or on Windows a named pipe or TCP.", check: func(c *checker) {
		if c.ContainerRuntimeEndpoint == "" {
			c.fail("containerRuntimeEndpoint", ReasonRequired, "is empty").remedy("name the runtime's socket")
		}
		c.socket("containerRuntimeEndpoint", c.ContainerRuntimeEndpoint)
		c.socket("imageServiceEndpoint", c.ImageServiceEndpoint)
	}},
}

func (c *checker) socket(path, endpoint string) {
	if endpoint == "" {
		return
	}
	if c.host.windows {
		parsed, err := url.Parse(strings.ReplaceAll(endpoint, `\`, "/"))
		if err != nil || parsed.Scheme != "npipe" && parsed.Scheme != "tcp" {
			c.fail(path, ReasonUnsupportedHost, "is %s, which is not an npipe or tcp URL, as Windows needs", text.Quote(endpoint)).
				remedy("write it like npipe:////./pipe/containerd-containerd")
		}
		return
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Scheme == "" {
		parsed, err = url.Parse("unix://" + endpoint)
	}
	if err != nil || parsed.Scheme != "unix" {
		c.fail(path, ReasonInvalidValue, "is %s, which is not a Unix socket", text.Quote(endpoint)).
			remedy("write it like unix:///run/containerd/containerd.sock")
	}
}
