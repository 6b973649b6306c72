package kubeletconfig

import (
	"crypto/tls"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
)

// tlsRules cover the certificates and the TLS settings of the kubelet's server.
var tlsRules = []rule{
	{id: "TLSNames", why: "Cipher suites and TLS versions must have the names that Go's crypto/tls gives them.", check: func(c *checker) {
		if c.TLSMinVersion != "" {
			c.oneOf("tlsMinVersion", c.TLSMinVersion, tlsVersions...)
		}
		for i, name := range c.TLSCipherSuites {
			if !slices.Contains(cipherSuites, name) {
				c.fail(indexPath("tlsCipherSuites", i), ReasonInvalidValue, "is %s, which is not the name of a cipher suite in Go's crypto/tls", text.Quote(name)).
					remedy("%s", text.Suggest(name, slices.Values(cipherSuites), "write one like "+http2Suites[0]))
			}
		}
	}},
	{id: "HTTP2CipherSuites", why: "Below TLS 1.3, Go's HTTP/2 server does not start without the suite that HTTP/2 requires.", check: func(c *checker) {
		has := func(name string) bool { return slices.Contains(c.TLSCipherSuites, name) }
		allKnown := !slices.ContainsFunc(c.TLSCipherSuites, func(name string) bool { return !slices.Contains(cipherSuites, name) })
		if *c.EnableServer && len(c.TLSCipherSuites) > 0 && allKnown && c.TLSMinVersion != "VersionTLS13" && !slices.ContainsFunc(http2Suites, has) {
			c.fail("tlsCipherSuites", ReasonRequired, "lacks a suite that HTTP/2 needs").
				remedy("add %s, or set tlsMinVersion to VersionTLS13", strings.Join(http2Suites, " or ")).given("tlsMinVersion")
		}
	}},
	{id: "ServingCertificate", why: "The server needs a certificate and its key, from files or from the cluster.", check: func(c *checker) {
		c.needsGate("serverTLSBootstrap", c.ServerTLSBootstrap, "RotateKubeletServerCertificate")
		if c.nearest.AtLeast(releases.V136) || !*c.EnableServer {
			return
		}
		if c.TLSCertFile != "" && c.TLSPrivateKeyFile == "" {
			c.fail("tlsPrivateKeyFile", ReasonRequired, "is empty, but tlsCertFile is set").remedy("set both, or neither")
		} else if c.TLSCertFile == "" && c.TLSPrivateKeyFile != "" {
			c.fail("tlsCertFile", ReasonRequired, "is empty, but tlsPrivateKeyFile is set").remedy("set both, or neither")
		}
	}},
	{id: "TLSCurves", why: "The kubelet takes only the key exchange groups that its version of Go has.", since: releases.V136, check: func(c *checker) {
		supported := []int32{23, 24, 25, 29, 4587, 4588, 4589} // IANA's numbers
		if c.nearest.AtLeast(releases.V138) {
			supported = append(supported, 514)
		}
		unique(c, "tlsCurvePreferences", c.TLSCurvePreferences)
		for i, curve := range c.TLSCurvePreferences {
			if !slices.Contains(supported, curve) {
				c.fail(indexPath("tlsCurvePreferences", i), ReasonInvalidValue, "is %d, which is not a key exchange group that the kubelet knows", curve).remedy("use one of %v", supported)
			}
		}
	}},
	{id: "KeyAlgorithms", why: "The kubelet makes its own keys, and an ML-DSA certificate needs TLS 1.3.", since: releases.V138, check: func(c *checker) {
		c.oneOf("clientCertificateKeyAlgorithm", *c.ClientCertificateKeyAlgorithm, keyAlgorithms...)
		server := *c.ServerCertificateKeyAlgorithm
		if c.oneOf("serverCertificateKeyAlgorithm", server, keyAlgorithms...) && strings.HasPrefix(server, "ML-DSA") && c.TLSMinVersion != "VersionTLS13" {
			c.fail("tlsMinVersion", ReasonConflict, "allows versions that cannot carry an %s certificate", server).remedy("set it to VersionTLS13")
		}
	}},
}

var (
	tlsVersions   = []string{"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"}
	keyAlgorithms = []string{"ECDSA-P256", "ECDSA-P384", "RSA-2048", "RSA-3072", "RSA-4096", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"}
	http2Suites   = []string{"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}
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
