package kubeletconfig

import (
	"crypto/tls"
	"math"
	"net/url"
	"slices"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/nodefit/nodefit/internal/text"
)

// servingRules cover the kubelet's endpoints, their TLS and its connections.
var servingRules = []rule{
	{check: func(c *checker) {
		between(c, "port", c.Port, 1, math.MaxUint16)
		between(c, "readOnlyPort", c.ReadOnlyPort, 0, math.MaxUint16)
		between(c, "healthzPort", *c.HealthzPort, 0, math.MaxUint16)
		if (*c.EnableServer || c.ReadOnlyPort > 0) && netutils.ParseIPSloppy(c.Address) == nil {
			c.fail("address", ReasonInvalidValue, "%s is not an IP address; use one such as 0.0.0.0", text.Quote(c.Address))
		}
	}},
	{check: func(c *checker) {
		c.oneOf("authorization.mode", c.Authorization.Mode, "Webhook", "AlwaysAllow")
		c.oneOf("hairpinMode", c.HairpinMode, "promiscuous-bridge", "hairpin-veth", "none")
		c.oneOf("configMapAndSecretChangeDetectionStrategy", c.ConfigMapAndSecretChangeDetectionStrategy, "Watch", "Cache", "Get")
		c.needsGate("serverTLSBootstrap", c.ServerTLSBootstrap, "RotateKubeletServerCertificate")
	}},
	{check: func(c *checker) {
		if c.TLSMinVersion != "" {
			c.oneOf("tlsMinVersion", c.TLSMinVersion, tlsVersions...)
		}
		for i, name := range c.TLSCipherSuites {
			if !slices.Contains(cipherSuites, name) {
				c.fail(indexPath("tlsCipherSuites", i), ReasonInvalidValue, "%s is not the name of a cipher suite in Go's crypto/tls%s",
					text.Quote(name), text.DidYouMean(name, slices.Values(cipherSuites)))
			}
		}
	}},
	{since: v136, until: v137, check: curvesAmong(23, 24, 25, 29, 4587, 4588, 4589)},
	{since: v138, check: curvesAmong(23, 24, 25, 29, 514, 4587, 4588, 4589)},
	{since: v138, check: func(c *checker) {
		c.oneOf("clientCertificateKeyAlgorithm", *c.ClientCertificateKeyAlgorithm, keyAlgorithms...)
		server := *c.ServerCertificateKeyAlgorithm
		if c.oneOf("serverCertificateKeyAlgorithm", server, keyAlgorithms...) && strings.HasPrefix(server, "ML-DSA") && c.TLSMinVersion != "VersionTLS13" {
			c.fail("tlsMinVersion", ReasonConflict, "allows versions that cannot carry an %s certificate; set it to VersionTLS13", server)
		}
	}},
	{check: func(c *checker) {
		c.socket("containerRuntimeEndpoint", c.ContainerRuntimeEndpoint)
		c.socket("imageServiceEndpoint", c.ImageServiceEndpoint)
	}},
}

var (
	tlsVersions   = []string{"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"}
	keyAlgorithms = []string{"ECDSA-P256", "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"}
	cipherSuites  = cipherSuiteNames()
)

func cipherSuiteNames() []string {
	// Kubernetes still accepts the two names that Go has since lengthened.
	names := []string{"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		names = append(names, suite.Name)
	}
	return names
}

// curvesAmong takes the IANA numbers that the Go version of a release supports.
func curvesAmong(supported ...int32) func(*checker) {
	return func(c *checker) {
		unique(c, "tlsCurvePreferences", c.TLSCurvePreferences)
		for i, curve := range c.TLSCurvePreferences {
			if !slices.Contains(supported, curve) {
				c.fail(indexPath("tlsCurvePreferences", i), ReasonInvalidValue, "%d is not one of the key exchange groups %v", curve, supported)
			}
		}
	}
}

func (c *checker) socket(path, endpoint string) {
	if c.host.windows || endpoint == "" {
		return
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Scheme == "" {
		parsed, err = url.Parse("unix://" + endpoint)
	}
	if err != nil || parsed.Scheme != "unix" {
		c.fail(path, ReasonInvalidValue, "%s is not a Unix socket; write it like unix:///run/containerd/containerd.sock", text.Quote(endpoint))
	}
}
