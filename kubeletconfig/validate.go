package kubeletconfig

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/features"
	"github.com/nodefit/nodefit/release"
)

// Option describes the kubelet's host. Without any it is Linux with cgroup
// v2, and the capabilities of its container runtime are unknown.
type Option func(*host)

type host struct {
	windows, cgroupV1 bool
	runtime           map[features.Capability]bool
}

// OnCgroupV1 says that the host is Linux with cgroup v1.
func OnCgroupV1() Option { return func(h *host) { h.cgroupV1, h.windows = true, false } }

// OnWindows says that the host runs Windows.
func OnWindows() Option { return func(h *host) { h.windows, h.cgroupV1 = true, false } }

// WithRuntime says what the host's container runtime is and is not capable of.
func WithRuntime(capabilities map[features.Capability]bool) Option {
	capabilities = maps.Clone(capabilities)
	return func(h *host) { h.runtime = maps.Clone(capabilities) }
}

// Validate returns every problem that a kubelet of release v would have with
// the configuration. An error means that it would not start.
//
// A release without tables is judged as the nearest that has them, with a
// warning, and an unknown gate is then only a warning too.
func (c *Config) Validate(v release.Version, opts ...Option) Findings {
	return c.check(v, opts).findings
}

// Effective returns the values that a kubelet of release v would run with,
// defaults and drop-ins applied. Relative paths stay relative. It fails if
// that kubelet would not start.
func (c *Config) Effective(v release.Version, opts ...Option) (*Settings, error) {
	checked, err := c.started(v, opts)
	if err != nil {
		return nil, err
	}
	return &checked.Settings, nil
}

// NodeConfiguration returns what feature discovery needs to know of a kubelet
// of release v with this configuration. It fails if that kubelet would not start.
func (c *Config) NodeConfiguration(v release.Version, opts ...Option) (features.NodeConfiguration, error) {
	checked, err := c.started(v, opts)
	if err != nil {
		return features.NodeConfiguration{}, err
	}
	return features.NodeConfiguration{
		Version:      v,
		FeatureGates: checked.gates,
		StaticConfig: features.StaticConfiguration{CPUManagerPolicy: checked.CPUManagerPolicy},
		Runtime:      checked.host.runtime,
	}, nil
}

func (c *Config) started(v release.Version, opts []Option) (*checker, error) {
	checked := c.check(v, opts)
	if err := checked.findings.Err(); err != nil {
		return nil, fmt.Errorf("kubelet %s would not start: %w", v, err)
	}
	return checked, nil
}

// rule is one check, for the releases from since to until. A zero bound is no bound.
type rule struct {
	since, until release.Version
	check        func(*checker)
}

var rules = slices.Concat(
	numberRules, servingRules, imageRules, cgroupRules, reservationRules, evictionRules,
	cpuRules, topologyRules, memoryRules, lifecycleRules, loggingRules, sysctlRules, hostRules,
)

func (c *Config) check(v release.Version, opts []Option) *checker {
	if c == nil {
		c = &Config{}
	}
	run := &checker{version: v, findings: slices.Clone(c.notes)}
	if !v.IsValid() {
		run.fail("", ReasonUnknownRelease, "the release is the zero version; use release.Parse or release.Latest")
		return run
	}
	if !v.IsKnown() {
		run.warn("", ReasonUnknownRelease, "there are no tables for %s, so this is judged as %s would; its own rules may differ", v, v.Nearest())
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&run.host)
		}
	}
	run.resolve(c)
	for _, r := range rules {
		if v.Nearest().Within(r.since, r.until) {
			r.check(run)
		}
	}
	slices.SortFunc(run.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	run.findings = slices.Compact(run.findings)
	return run
}
